"""Which channels `admit_channels` switches off, on SIMULATED data."""

import pytest

import casmi_spec
from benchmarks.error_rates import repeated
from tests.helpers import policy, simulated


def dropped(data, **tests):
    admitting = policy(ranking={"kind": "z_sum"}, gates=[{"then": {"kind": "admit_channels", **tests}}])
    assert admitting.needs_fit()
    return casmi_spec.fit(admitting, *data).policy.gates[0].then.learned


def test_noise_goes_and_channels_that_add_something_stay():
    data = simulated(200, {"a": 1.5, "b": 1.5, "noise": 0})
    assert dropped(data, min_cost_in_errors=1) == ["noise"]
    assert dropped(data, min_cost_in_errors=-100) == []
    assert len(dropped(data, min_cost_in_errors=100)) == 2


@pytest.mark.parametrize(("least", "expected"), [(0.1, []), (0.8, ["weak"]), (1, ["middling", "weak"])])
def test_channels_of_low_recall_go_but_the_best_stays(least, expected):
    data = simulated(100, {"best": 2, "middling": 1.5, "weak": 0}, pool_size=60, coverage=0.98)
    assert dropped(data, min_recall=least) == expected


def test_repeats_are_no_further_evidence_for_a_channel():
    data = simulated(30, {"a": 1, "b": 1})
    assert len(dropped([repeated(each, 30) for each in data], min_cost_in_errors=4)) == 1


def test_one_structure_is_no_evidence_against_any_channel():
    assert dropped(simulated(1, {"a": 3, "noise": 0}), min_cost_in_errors=1) == []
