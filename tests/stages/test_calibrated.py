import numpy as np
import pytest
from pytest import approx

import casmi_spec
from tests.helpers import candidates, keyed, policy, simulated
from tests.stages.test_posterior import truth_of

MERGES = pytest.mark.parametrize("merge", ["mean", "max"])


def merging(merge, **fields):
    return policy(ranking={"kind": "calibrated", "merge": merge, **fields})


@MERGES
@pytest.mark.parametrize("skill", [0, 1])
def test_one_channel_keeps_its_own_order(merge, skill):
    dataset = casmi_spec.load_dataset(*simulated(60, {"a": skill}, pool_size=25))
    model = casmi_spec.fit(merging(merge), dataset)
    assert casmi_spec.apply(model, dataset).guesses == casmi_spec.apply(policy(), dataset).guesses


@MERGES
@pytest.mark.parametrize("weight", [0.2, 5])
def test_a_uniform_weight_changes_nothing(merge, weight, example):
    plain, weighted = (
        casmi_spec.apply(casmi_spec.fit(merging(merge, weights=weights), example), example)
        for weights in ({}, {"*": weight})
    )
    assert (weighted.guesses, weighted.expected_mrr) == (plain.guesses, approx(plain.expected_mrr))


@MERGES
def test_probabilities_hold_when_scores_do_not_compare_across_molecules(merge):
    data, truth = simulated(400, {"a": 2, "b": 1}, coverage=0.8)
    offset = np.tile(np.repeat(np.random.default_rng(1).normal(0, 3, 400), 12), 2)
    data = data.set_column(data.column_names.index("score"), "score", [data["score"].to_numpy() + offset])
    result = casmi_spec.evaluate(merging(merge), data, truth)
    assert result.calibration.expected_mrr == approx(result.mrr, abs=0.05)
    assert result.calibration.expected_c == approx(result.c, abs=0.05)


@pytest.mark.parametrize(
    "channels", [["msfinder"], ["cfmid", "deepmass", "deepmass_public", "metfrag", "msfinder", "sirius"]]
)
def test_v2_predicts_its_score_on_casmi499(casmi499, channels):
    result = casmi_spec.evaluate("v2", casmi499.with_channels(channels))
    assert result.calibration.expected_mrr == approx(result.mrr, abs=0.05)
    assert result.ties.expected >= max(alone.mrr for alone in result.channels.values()) - 1e-9


def test_the_curve_is_the_isotonic_fit_with_both_ends_of_each_plateau():
    right = [0, 0, 0, 1, 0, 0, 1, 1]
    rows = candidates(*((f"m{at}", "x", f"s{at}", float(at)) for at in range(8)))
    truth = truth_of({f"m{at}": f"s{at}" if own else f"other{at}" for at, own in enumerate(right)})
    curve = casmi_spec.fit(merging("mean"), rows, truth).policy.ranking.learned.channels["x"]
    assert np.interp(range(8), curve.scores, curve.probabilities) == approx([0] * 3 + [1 / 3] * 3 + [1] * 2)


def test_an_excluded_candidate_weighs_no_more_than_one_that_was_never_listed():
    rows, truth = simulated(60, {"a": 2}, coverage=0.8)
    weak = {"when": {"feature": "score", "of": "a", "below": -1}, "then": {"kind": "exclude"}}
    gated = casmi_spec.evaluate(policy(ranking={"kind": "calibrated"}, gates=[weak]), rows, truth)
    plain = casmi_spec.evaluate(merging("mean"), keyed(rows.filter(rows["score"].to_numpy() >= -1)), truth)
    assert gated.calibration.expected_c == approx(plain.calibration.expected_c)


@MERGES
def test_lists_of_one_are_calibrated_on_their_scores(merge):
    rows = candidates(*((f"m{at:03d}", "x", f"s{at}", float(at % 2)) for at in range(200)))
    right = [at % 10 < 8 if at % 2 else at % 10 == 0 for at in range(200)]
    truth = truth_of({f"m{at:03d}": f"s{at}" if own else f"other{at}" for at, own in enumerate(right)})
    chances = casmi_spec.apply(casmi_spec.fit(merging(merge), rows, truth), rows).to_arrow()["posterior"]
    assert chances.to_pylist()[:2] == approx([0.2, 0.8], abs=0.05)
