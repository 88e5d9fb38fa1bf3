"""A channel is called reversed when it is, and seldom when it is noise. The data is SIMULATED."""

import pytest

import casmi_spec
from casmi_spec.policy.engine import open_training
from casmi_spec.stages.direction import is_reversed
from tests.helpers import candidates, policy, ranked, simulated
from tests.stages.test_posterior import truth_of


def reversed_in(rows, truth):
    training = open_training(casmi_spec.load_dataset(rows, truth), policy())
    return [channel.name for channel in training.search.channels if is_reversed(channel, training)]


def test_only_the_channel_that_does_worse_than_chance_is_named():
    noise = {f"noise{number}": 0 for number in range(20)}
    assert reversed_in(*simulated(80, {"good": 1, "wrong": -1, **noise})) == ["wrong"]


@pytest.mark.parametrize(("structures", "repeats", "named"), [(8, 1, []), (10, 1, ["x"]), (8, 3, [])])
def test_the_answer_must_come_last_of_two_for_more_than_nine_structures(structures, repeats, named):
    """Each is one standard deviation, so n of them make the square root of n standard errors."""
    answers = {f"m{at}_{repeat}": f"s{at}" for at in range(structures) for repeat in range(repeats)}
    rows = [row for name, answer in answers.items() for row in ranked("x", f"decoy {answer}", name)]
    assert reversed_in(candidates(*rows), truth_of(answers)) == named
