"""A shipped policy never changes its output, and what users stored keeps opening.

Never re-record these: new behaviour is a new policy version, and a new format needs a migration.
"""

import json
from hashlib import sha256
from pathlib import Path

import pytest

import casmi_spec
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.truth import read_truth
from tests.helpers import EXAMPLE

FIRST, SECOND = (Path(__file__).with_name(f"stored-{release}") for release in ("0.1.0", "0.2.0"))


def golden(stored, name):
    return json.loads((stored / "golden.json").read_text())[name]


def digest(guesses):
    return sha256(json.dumps(guesses, sort_keys=True).encode()).hexdigest()


@pytest.mark.parametrize(("stored", "name"), [(FIRST, "v1"), (FIRST, "v3"), (SECOND, "v2"), (SECOND, "v4")])
def test_a_shipped_policy_and_its_stored_model_keep_their_output(stored, name, example):
    result, expected = casmi_spec.evaluate(name, example), golden(stored, name)
    assert (result.signature.policy, result.mrr) == (expected["policy"], expected["mrr"])
    for model in (casmi_spec.fit(name, example), stored / f"{name}.json"):
        assert digest(casmi_spec.apply(model, example).guesses) == expected["guesses"]


def test_v4_keeps_its_output_with_no_fit(example):
    assert digest(casmi_spec.apply("v4", example).guesses) == golden(SECOND, "v4")["guesses_with_no_fit"]


def test_a_stored_v2_model_ranks_but_gives_none_of_its_wrong_probabilities(example):
    stored = casmi_spec.apply(FIRST / "v2.json", example)
    assert stored.signature.policy == golden(FIRST, "v2")["policy"]
    assert stored.expected_mrr is None and "earlier release" in stored.withheld[0]
    refitted = casmi_spec.apply(casmi_spec.fit("v2", example), example)
    old, new = (casmi_spec.score(each.guesses, EXAMPLE / "truth.csv").mrr for each in (stored, refitted))
    assert old == pytest.approx(new, abs=0.03)


@pytest.mark.parametrize(("stored", "policies"), [(FIRST, ["v1", "v2", "v3"]), (SECOND, ["v3", "v4"])])
def test_a_stored_registration_still_matches(stored, policies, example):
    assert (
        casmi_spec.compare(policies, example, registration=stored / "registration.json").selection.departures
        == []
    )


@pytest.mark.parametrize("stored", [FIRST, SECOND])
def test_a_stored_keyed_table_still_opens(stored, caplog):
    assert (
        read_truth(stored / "truth.parquet", CASMI26).keys == read_truth(EXAMPLE / "truth.csv", CASMI26).keys
    )
    assert ("computed again" in caplog.text) == (stored == FIRST)


def test_a_stored_index_gives_the_pools_of_its_table():
    indexed, plain = (
        casmi_spec.pool.build(source, EXAMPLE / "molecules.csv").to_arrow().select(["molecule_id", "smiles"])
        for source in (SECOND / "index.parquet", EXAMPLE / "standards.csv")
    )
    assert indexed == plain and len(plain) > 0


def test_a_stored_metric_profile_still_opens():
    assert (
        casmi_spec.score(
            EXAMPLE / "submission.csv", EXAMPLE / "truth.csv", metric=SECOND / "mrr10.yaml"
        ).cutoff
        == 10
    )
