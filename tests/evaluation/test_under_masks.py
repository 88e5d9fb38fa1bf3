"""The analyses on three masked runs."""

import pytest
from pytest import approx

import casmi_spec
from casmi_spec import InputError, Masks
from tests.helpers import policy, simulated

RUNS = [simulated(60, skills)[0] for skills in ({"x": 3, "y": 0}, {"x": 3, "y": 0}, {"x": 0, "y": 3})]
TRUTH = simulated(60, {"x": 0})[1]


def test_tune_reports_the_blend_that_it_chose_by():
    masks, base = (
        Masks(*RUNS, class_prior=(0.05, 0.05, 0.9)),
        policy(ranking={"kind": "z_sum", "weights": {"y": 0.1}}),
    )
    tuned = casmi_spec.tune(base, {"ranking.weights.y": [0.1, 10]}, masks, TRUTH)
    forecast = casmi_spec.evaluate(tuned.policy, masks, TRUTH, class_prior=masks.class_prior).forecast
    assert tuned.gain_ci[0] > 0
    assert tuned.winner.mrr == approx(forecast.value)


def test_a_registered_holdout_is_the_same_under_masks():
    plan = casmi_spec.register(["v1", "v2"], TRUTH, picks=2)
    selection = casmi_spec.compare(["v1", "v2", "v2"], Masks(*RUNS), TRUTH, registration=plan).selection
    assert (selection.departures, sorted(selection.picks)) == ([], ["v1", "v2 #2"])


def test_a_submission_for_the_unmasked_ids_is_refused():
    with pytest.raises(InputError, match="no molecule_id is shared"):
        casmi_spec.compare([casmi_spec.Submitted({"m00001": ["C"]}), "v1"], Masks(*RUNS), TRUTH)


def test_channel_names_may_not_give_the_class_away():
    with pytest.raises(InputError, match="share no channel"):
        casmi_spec.evaluate("v1", Masks(*(simulated(60, {name: 1})[0] for name in "abc")), TRUTH)
