"""A fit that starts from an earlier one must end where a fresh fit does. The data is SIMULATED."""

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

import casmi_spec
from casmi_spec.evaluation.crossfit import cross_fit
from casmi_spec.policy.engine import fit_policy, open_training
from casmi_spec.stages.ranking import refit
from casmi_spec.stages.ranking.posterior import belief, fitting
from tests.helpers import keyed, simulated

V4 = casmi_spec.load_policy("v4")
# Two of these make a joint list, and the last proposes candidates that are held back from the first slots.
SKILLS = {"a": 1.5, "b": 1, "noise": 0, "neighbours": 1, "analog": 1}


@pytest.fixture(scope="module")
def dataset():
    """Each channel lacks half of the candidates, so pools shrink or vanish without it."""
    rows, truth = simulated(120, SKILLS, pool_size=np.arange(120) % 8 + 1)
    rng = np.random.default_rng(0)
    counts = pa.array([float(sum(text.encode()) % 7) for text in rows["smiles"].to_pylist()])
    rows = keyed(
        rows.drop_columns("key").append_column("prior_n", counts).filter(rng.random(len(rows)) < 0.5)
    )
    return casmi_spec.load_dataset(rows, truth)


@pytest.fixture
def fresh_fits(monkeypatch):
    calls, newton = [], fitting.most_probable
    monkeypatch.setattr(fitting, "most_probable", lambda *given: calls.append(1) or newton(*given))
    return calls


def coefficients(policy, training):
    return belief.as_vector(fit_policy(policy, training).policy.ranking.learned)


def variants(training):
    for name in SKILLS:
        yield V4, training.search.silenced(name)
    for change in ({"weights": {"a": 0.01}}, {"coverage": [0.5, 0.5, 0.5]}):
        yield V4.having(ranking=V4.ranking.having(**change)), training.search


def test_a_refit_finds_the_coefficients_of_a_fresh_fit(dataset, fresh_fits):
    earlier = open_training(dataset, V4)
    fit_policy(V4, earlier)
    refitted = [coefficients(policy, earlier.refitting().on(search)) for policy, search in variants(earlier)]
    assert len(fresh_fits) == 1
    for found, (policy, search) in zip(refitted, variants(earlier), strict=True):
        assert found == approx(coefficients(policy, open_training(dataset, V4).on(search)), abs=3e-4)


def test_a_refit_that_gets_nowhere_gives_way_to_a_fresh_fit(dataset, monkeypatch):
    monkeypatch.setattr(refit, "_MOST_STEPS", 1)
    earlier = open_training(dataset, V4)
    fit_policy(V4, earlier)
    search = earlier.search.silenced("a")
    fresh = coefficients(V4, open_training(dataset, V4).on(search))
    assert coefficients(V4, earlier.refitting().on(search)).tolist() == fresh.tolist()


@pytest.mark.parametrize("name", ["v1", "v2", "v3", "v4"])
def test_a_channel_costs_what_cross_fitting_without_it_loses(dataset, name):
    policy = casmi_spec.load_policy(name)
    training = open_training(dataset, policy)

    def score(search):
        return cross_fit([policy], training.on(search), 3, 0)[0].outcome.expected.mean()

    costs = {each: score(training.search) - score(training.search.silenced(each)) for each in SKILLS}
    channels = casmi_spec.diagnose(policy, dataset, folds=3).admission.channels
    assert {each: worth.cost for each, worth in channels.items()} == approx(costs, abs=1e-12)
    assert max(map(abs, costs.values())) > 0.02
