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

STORED = Path(__file__).with_name("stored-0.1.0")
GOLDEN = json.loads((STORED / "golden.json").read_text())


def digest(guesses):
    return sha256(json.dumps(guesses, sort_keys=True).encode()).hexdigest()


@pytest.mark.parametrize("name", ["v1", "v3"])
def test_a_shipped_policy_and_its_stored_model_keep_their_output(name, example):
    result = casmi_spec.evaluate(name, example)
    assert (result.signature.policy, result.mrr) == (GOLDEN[name]["policy"], GOLDEN[name]["mrr"])
    for model in (casmi_spec.fit(name, example), STORED / f"{name}.json"):
        assert digest(casmi_spec.apply(model, example).guesses) == GOLDEN[name]["guesses"]


def test_a_stored_v2_model_ranks_but_gives_none_of_its_wrong_probabilities(example):
    stored = casmi_spec.apply(STORED / "v2.json", example)
    assert stored.signature.policy == GOLDEN["v2"]["policy"]
    assert stored.expected_mrr is None and "earlier release" in stored.withheld[0]
    refitted = casmi_spec.apply(casmi_spec.fit("v2", example), example)
    old, new = (casmi_spec.score(each.guesses, EXAMPLE / "truth.csv").mrr for each in (stored, refitted))
    assert old == pytest.approx(new, abs=0.03)


def test_a_stored_registration_still_matches(example):
    selection = casmi_spec.compare(
        ["v1", "v2", "v3"], example, registration=STORED / "registration.json"
    ).selection
    assert selection.departures == []


def test_a_stored_keyed_table_still_opens():
    assert (
        read_truth(STORED / "truth.parquet", CASMI26).keys == read_truth(EXAMPLE / "truth.csv", CASMI26).keys
    )
