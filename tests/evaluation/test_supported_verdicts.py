"""A verdict is given only where the data can support it. All data here is SIMULATED."""

import numpy as np
import pytest
from pytest import approx

import casmi_spec
from benchmarks import error_rates
from benchmarks.error_rates import repeated
from casmi_spec import InputError
from casmi_spec.evaluation.crossfit import refits
from casmi_spec.policy.engine import open_training
from casmi_spec.stages import training
from tests.helpers import policy, simulated


def only(channel):
    return policy(name=channel, ranking={"kind": "z_sum", "weights": {channel: 1, "*": 0}})


def test_too_few_permutations_are_refused():
    entries, data = [only("good"), *[only("bad")] * 4], simulated(100, {"good": 3, "bad": 0})
    with pytest.raises(InputError, match="at least 200"):
        casmi_spec.compare(entries, *data, permutations=199, fail_on_regression=True)
    assert not casmi_spec.compare(entries, *data, permutations=200, fail_on_regression=True).passed


@pytest.mark.parametrize("count", [1, 5])
def test_too_few_structures_prove_nothing_however_often_they_are_repeated(count):
    data = [repeated(each, 20) for each in simulated(count, {"good": 9, "bad": -9})]
    result = casmi_spec.compare([only("good"), only("bad")], *data)
    (pair,) = result.pairs
    assert (pair.significant, pair.detectable, "too few" in pair.verdict) == (False, None, True)
    assert pair.ci[0] < 0 < pair.ci[1]
    assert casmi_spec.evaluate(only("good"), *data).ci == approx((0.025 ** (1 / count), 1))
    with pytest.raises(InputError, match="fewer than 6"):
        casmi_spec.compare([only("good"), only("bad")], *data, fail_on_regression=True)


def test_one_molecule_cannot_harm_a_class():
    classes = np.array([1] + [2] * 40 + [3] * 40)
    data = simulated(81, {"good": 9, "bad": np.where(classes == 3, 9, -9)}, columns={"class": classes})
    (pair,) = casmi_spec.compare([only("good"), only("bad")], *data).pairs
    assert [own.harmed for own in pair.by_class.classes.values()] == [False, True, False]


def test_a_few_molecules_get_no_diagnosis_and_show_no_gain_from_tuning():
    data = simulated(4, {"good": 9, "bad": -9})
    result = casmi_spec.diagnose("v1", *data)
    assert not result.conclusive and not result.null.concern and "too few" in result.dud_effect.verdict
    tuned = casmi_spec.tune(only("bad"), {"ranking.weights.bad": [1, 0]}, *data)
    assert tuned.gain > 0 and not tuned.helps


def test_repeating_every_molecule_changes_no_diagnosis():
    data = error_rates.repeated_noise(0, repeats=1)
    once, often = (casmi_spec.diagnose(policy(), *(repeated(each, n) for each in data)) for n in (1, 4))
    assert (often.null.sd, often.null.p99) == approx((once.null.sd, once.null.p99), rel=0.05)
    assert often.admission.channels["x"].floor == approx(once.admission.channels["x"].floor)
    assert often.row_order == once.row_order
    assert often.confidence.channels == once.confidence.channels


def test_repeats_of_noise_raise_no_alarms():
    assert np.sum([error_rates.false_alarms(seed) for seed in range(15)]) <= 1


def test_repeats_do_not_make_a_channel_look_reversed():
    def reversed_in(data):
        return casmi_spec.evaluate(policy(), *data).reversed_channels

    weak = simulated(20, {"x": -0.4})
    assert reversed_in([repeated(each, 50) for each in weak]) == []
    assert reversed_in(simulated(1000, {"x": -0.4})) == ["x"]


@pytest.mark.parametrize(
    "study",
    [
        lambda *data: casmi_spec.fit("v1", *data),
        lambda *data: casmi_spec.compare(["v1", "v3"], *data),
        lambda *data: casmi_spec.tune("v1", {"ranking.k": [1, 60]}, *data),
        lambda *data: casmi_spec.slot_thresholds(policy="v1", candidates=data[0], truth=data[1]),
    ],
)
def test_every_study_catches_a_reversed_channel_once(study, caplog):
    study(*simulated(60, {"up": 2, "down": -2}))
    assert caplog.text.count("'down' does far worse than chance") == 1
    assert "'up' does" not in caplog.text


def test_a_fit_on_noise_widens_the_interval_and_a_settled_one_hardly_does(monkeypatch):
    def widening(skill):
        learner = policy(ranking={"kind": "posterior"})
        dataset = casmi_spec.load_dataset(*simulated(600, dict.fromkeys("abc", skill)))
        result = casmi_spec.evaluate(learner, dataset, ranks=True)
        low, high = dataset.answers.sample.interval(np.array([1 / r for r in result.ranks.values()]), 0)
        assert refits([policy(), learner], open_training(dataset, learner), 0)[0] is None
        return (result.ci[1] - result.ci[0]) / (high - low)

    assert widening(0) > 1.25 and 1 < widening(1) < 1.1
    monkeypatch.setattr(training, "_ROWS_TO_FIT", 0)
    monkeypatch.setattr(training, "_LEAST_MOLECULES_TO_FIT", 150)
    assert widening(0) > 1.25
