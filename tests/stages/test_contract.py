"""What must hold for every kind of stage. A new kind fails here until it is given a sample."""

import jsonschema
import numpy as np
import pyarrow.csv
import pytest
from pytest import approx

import casmi_spec
from casmi_spec.stages.gates import GATES
from casmi_spec.stages.ranking import RANKINGS
from casmi_spec.stages.slots import SLOT_RULES
from scripts.policy_reference import kinds
from tests.helpers import EXAMPLE

SAMPLES = {
    "earliest_slot": {"role": "expansion", "slot": 5},
    "exclude": {"role": "expansion"},
    "mute": {"channel": "*", "keep_top": 2},
    "mass_window": {"ppm": 1, "floor_mda": 0},
    "admit_channels": {"min_recall": 0.5, "min_cost_in_errors": 1},
    "weigh": {"channel": "fragmenter", "by": 3},
    "boost": {"by": 0.1, "times": {"column": "popularity"}, "log": True},
    "time_budget": {"channel": "fragmenter", "seconds": 20},
    "flag": {},
    "break_even": {"role": "expansion", "floors": "fitted", "placement": "fitted"},
    "place": {"role": "expansion", "slots": [2, 30], "only": True},
    "rerank": {"ranking": {"kind": "calibrated"}, "among": "isomers", "from_slot": 2},
}
WHEN = {"feature": "first_pass_margin", "lowest": 0.7}
FIELDS = {
    **{kind: {"ranking": {"kind": kind}} for kind in kinds(RANKINGS)},
    **{kind: {"gates": [{"when": WHEN, "then": {"kind": kind, **SAMPLES[kind]}}]} for kind in kinds(GATES)},
    **{kind: {"slots": [{"when": WHEN, "kind": kind, **SAMPLES[kind]}]} for kind in kinds(SLOT_RULES)},
}


@pytest.fixture(params=FIELDS)
def document(request):
    return casmi_spec.load_policy("v3").document() | {"gates": [], "slots": []} | FIELDS[request.param]


@pytest.fixture(scope="module")
def shuffled():
    tables = [pyarrow.csv.read_csv(EXAMPLE / f"{name}.csv") for name in ("candidates", "truth", "molecules")]
    return casmi_spec.load_dataset(
        *(each.take(np.random.default_rng(0).permutation(len(each))) for each in tables)
    )


def test_the_schema_accepts_it_and_it_survives_yaml(document, tmp_path):
    jsonschema.validate(document, casmi_spec.json_schema("policy"))
    loaded = casmi_spec.load_policy(document)
    (tmp_path / "p.yaml").write_text(loaded.to_yaml())
    assert casmi_spec.load_policy(tmp_path / "p.yaml") == loaded


def test_it_scores_as_its_submission_does_in_any_row_order(document, example, shuffled, tmp_path):
    result = casmi_spec.evaluate(document, example, submission=tmp_path / "out.csv")
    assert result.mrr == casmi_spec.score(tmp_path / "out.csv", EXAMPLE / "truth.csv").mrr
    assert result.mrr == approx(result.c * result.r * result.e)
    assert result.ties.worst - 1e-12 <= result.mrr <= result.ties.best + 1e-12
    assert {finding.code for finding in casmi_spec.audit(tmp_path / "out.csv").findings} <= {"unused-slots"}
    assert casmi_spec.evaluate(document, shuffled).model_dump(exclude={"data"}) == result.model_dump(
        exclude={"data"}
    )


def test_a_saved_model_gives_each_molecule_the_same_list_alone(document, example, tmp_path):
    model = casmi_spec.fit(document, example, output=tmp_path / "model.json")
    everyone = casmi_spec.apply(model, example).guesses
    few = pyarrow.csv.read_csv(EXAMPLE / "molecules.csv").slice(40, 5)
    some = casmi_spec.apply(tmp_path / "model.json", EXAMPLE / "candidates.csv", few).guesses
    assert some == {molecule: everyone[molecule] for molecule in few["molecule_id"].to_pylist()}


def test_it_copes_with_molecules_that_have_no_candidate(document):
    rows = pyarrow.csv.read_csv(EXAMPLE / "candidates.csv").slice(0, 20)
    result = casmi_spec.evaluate(document, rows, EXAMPLE / "truth.csv", EXAMPLE / "molecules.csv")
    assert result.data.molecules_without_candidates == result.n_molecules - 1
    assert result.mrr <= 1 / result.n_molecules


def test_every_field_is_described():
    for union in (RANKINGS, GATES, SLOT_RULES):
        for stage in kinds(union).values():
            assert stage.__doc__
            assert [name for name, field in stage.model_fields.items() if not field.description] == ["kind"]
