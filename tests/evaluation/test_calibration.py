"""The calibration figures, on probabilities and outcomes that are written down."""

import numpy as np
from pytest import approx

import casmi_spec
from casmi_spec.evaluation.calibration import calibration_of
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.policy.engine import open_training
from casmi_spec.policy.guesses import Guesses
from casmi_spec.stats.sample import Sample
from tests.helpers import candidates, keyed, policy, ranked, table


def test_every_figure_on_a_case_worked_by_hand():
    rows = [row for name in ("m1", "m2", "m3") for row in ranked("x", "a b", name)]
    truth = keyed(table("molecule_id,smiles", ("m1", "a"), ("m2", "b"), ("m3", "z")))
    training = open_training(casmi_spec.load_dataset(candidates(*rows), truth), policy())
    listed = training.search.channels[0].candidate
    chances, in_pool = np.array([0.9, 0.05, 0.8, 0.15, 0.5, 0.1]), np.array([0.95, 0.95, 0.6])
    guesses = Guesses(training.search.pool, listed, chances, in_pool, {})
    scored = Scored(guesses, training.outcome(listed, np.arange(6)), np.zeros(3))
    found = calibration_of(scored, Sample(np.arange(3), np.array([1.0, 2.0, 1.0])))
    assert found.brier == approx((0.1**2 + 2 * 0.8**2 + 0.5**2) / 4)
    assert found.brier_no_skill == approx(0.25 * 0.75)
    assert found.brier_in_pool == approx((3 * 0.05**2 + 0.6**2) / 4)
    assert (found.expected_mrr, found.realised_mrr) == approx(((0.925 + 2 * 0.875 + 0.55) / 4, 0.5))
    assert found.expected_c == approx((3 * 0.95 + 0.6) / 4)
    assert np.array([(b.low, b.n, b.predicted, b.observed) for b in found.reliability]) == approx(
        np.array([(0.03, 1, 0.05, 0), (0.1, 2, 0.4 / 3, 2 / 3), (0.4, 1, 0.5, 0), (0.8, 2, 2.5 / 3, 1 / 3)])
    )
