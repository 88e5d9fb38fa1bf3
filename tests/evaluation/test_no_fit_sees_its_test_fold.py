"""Every study that fits is watched: no fit may rank a structure whose answer it was given."""

import pyarrow as pa
import pytest

import casmi_spec
from casmi_spec.evaluation.diagnostics import mock_witness
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.training import Training
from tests.helpers import candidates, keyed, policy, table

STRUCTURES, REPEATS = 24, 2


def pool_of(structure):
    return ["C" * (structure + 2) + end for end in ("O", "N", "F")]


ASKED = [(f"{structure}_{repeat}", structure) for structure in range(STRUCTURES) for repeat in range(REPEATS)]
ROWS = candidates(
    *(
        (name, channel, smiles, (structure * step + place) % 3 / 3)
        for name, structure in ASKED
        for step, channel in enumerate("xy", 1)
        for place, smiles in enumerate(pool_of(structure))
    )
)
ROWS = keyed(ROWS.drop_columns("key").append_column("prior_papers", pa.array(range(len(ROWS)))))
TRUTH = keyed(table("molecule_id,smiles", *((name, pool_of(s)[s % 2]) for name, s in ASKED)))
DATA = ROWS, TRUTH
# It has no first pass and no fitted slot rule, which are rightly run on their own training data.
LEARNER = policy(ranking=casmi_spec.load_policy("v4").document()["ranking"])
ADMITTING = policy(
    ranking={"kind": "posterior"}, gates=[{"then": {"kind": "admit_channels", "min_cost_in_errors": 1}}]
)

STUDIES = {
    "evaluate": lambda: casmi_spec.evaluate(LEARNER, *DATA),
    "compare": lambda: casmi_spec.compare(["v1", LEARNER], *DATA),
    "tune": lambda: casmi_spec.tune(LEARNER, {"ranking.detection_cap": [0.5, 0.9]}, *DATA, folds=3),
    "diagnose": lambda: casmi_spec.diagnose(LEARNER, *DATA),
    "explain": lambda: casmi_spec.explain("3_1", LEARNER, *DATA),
    "slots": lambda: casmi_spec.slot_thresholds(policy=LEARNER, candidates=ROWS, truth=TRUTH),
    "admit_channels": lambda: casmi_spec.fit(ADMITTING, *DATA),
    "annotate": lambda: casmi_spec.annotate([ROWS], truth=TRUTH, policy=LEARNER),
}


def structures(search):
    return {name.split("_")[0] for name in search.pool.ids}


@pytest.fixture
def uses(monkeypatch):
    """For each use of a fit: the structures that it was fitted on, and those that it ranked."""
    uses, fits, learn, apply = [], [], Posterior.learn, Posterior.apply

    def watched_learn(self, training):
        model = learn(self, training)
        fits.append((model.learned, structures(training.search)))
        return model

    def watched_apply(self, search):
        uses.extend((seen, structures(search)) for learned, seen in fits if learned is self.learned)
        return apply(self, search)

    monkeypatch.setattr(Posterior, "learn", watched_learn)
    monkeypatch.setattr(Posterior, "apply", watched_apply)
    return uses


@pytest.mark.parametrize("study", STUDIES)
def test_no_fit_ranks_a_structure_that_it_saw(study, uses):
    STUDIES[study]()
    assert any(ranked for _, ranked in uses)
    assert all(seen and seen.isdisjoint(ranked) for seen, ranked in uses)


def test_nor_does_the_mock_witness(monkeypatch):
    events, fitted, outcome = [], mock_witness._fitted, Training.outcome
    monkeypatch.setattr(mock_witness, "_fitted", lambda t, f: events.append(("fit", t)) or fitted(t, f))
    monkeypatch.setattr(
        Training, "outcome", lambda t, *lists: events.append(("score", t)) or outcome(t, *lists)
    )
    casmi_spec.diagnose(policy(), *DATA)
    folds = [(own, events[at + 1][1]) for at, (kind, own) in enumerate(events) if kind == "fit"]
    assert len(folds) == 5
    assert all(structures(train.search).isdisjoint(structures(test.search)) for train, test in folds)
