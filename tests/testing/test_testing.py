import os
import subprocess
import sys

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import casmi_spec
from casmi_spec import InputError, testing
from casmi_spec.chem.describe import canonical_of
from casmi_spec.chem.key import key_of
from casmi_spec.conformance.cases import key_cases
from casmi_spec.testing import strategies
from tests.conformance import outsider

TRUTH = {"molecule_id": ["a", "b"], "smiles": ["CCO", "CCN"]}


def fails(*words):
    return pytest.raises(AssertionError, match="(?s)" + ".*".join(words))


def test_valid_submission():
    assert testing.assert_valid_submission({"a": "xx"}).accepted
    testing.assert_valid_submission({"a": "C"}, strict=True, allow=["unused-slots"])
    with fails(
        "would be rejected: 1 null-cell, 1 missing-id", "submission:2 a  null-cell", "give at least one"
    ):
        testing.assert_valid_submission({"a": ""}, ["a", "b"])
    with fails("wastes score: 12 duplicate-guess\n", "slot 2", "and 2 more"):
        testing.assert_valid_submission({"a": ["C"] * 13}, strict=True, allow=["unused-slots"])
    with pytest.raises(InputError, match="no warning's code"):
        testing.assert_valid_submission({"a": ""}, allow=["null-cell"])


def test_scores_at_least():
    assert testing.assert_scores_at_least({"a": "C;CCO"}, TRUTH, 0.25).mrr == 0.25
    with fails("is 0.25, below 0.26", "1 have no row", "b: a miss", "a: rank 2"):
        testing.assert_scores_at_least({"a": "C;CCO"}, TRUTH, 0.26)
    with fails("below nan"):
        testing.assert_scores_at_least({"a": "CCO"}, TRUTH, float("nan"))
    with fails("would be rejected: 1 no-guesses"):
        testing.assert_scores_at_least({"a": ";"}, TRUTH, 0)


def test_no_worse_than():
    old, new = {"a": "CCO", "b": "C;CCN"}, {"a": "C", "b": "CCN"}
    testing.assert_no_worse_than(old, old, TRUTH)
    testing.assert_no_worse_than(new, old, TRUTH, tolerance=0.25)
    with fails("0.5, below the baseline's 0.75", "1 worse, 1 better", "a: rank 1, now a miss$"):
        testing.assert_no_worse_than(new, old, TRUTH)
    with fails("the baseline has no score"):
        testing.assert_no_worse_than(new, {"a": ""}, TRUTH)


def test_key_agrees():
    testing.assert_key_agrees(outsider.key)
    testing.assert_key_agrees(lambda smiles: outsider.key(smiles) or None, ["C=CO", "xx"])
    plain = lambda smiles: outsider.key(smiles, "no-tautomer-step")  # noqa: E731
    testing.assert_key_agrees(plain, "C=CO", metric="massspecgym")
    with fails("likely mistake no-tautomer-step"):
        testing.assert_key_agrees(plain)
    with fails("1 of 2 SMILES", "C=CO: expected IKHGUXGNUITLKF, got IMROMDMJAWUWLK"):
        testing.assert_key_agrees(plain, ["CCO", "C=CO"])
    with fails("xx: expected no key, got raised ZeroDivisionError"):
        testing.assert_key_agrees(lambda smiles: 1 / 0, "xx")


def test_scorer_agrees():
    def cutting(*paths):
        return outsider.score(*paths, "silent-cut")

    testing.assert_scorer_agrees(outsider.score)
    testing.assert_scorer_agrees(outsider.score, {"a": ["C"] * 26}, TRUTH)
    with fails("likely mistake silent-cut"):
        testing.assert_scorer_agrees(cutting)
    with fails("expected a refusal", "too-many-guesses", "got 0"):
        testing.assert_scorer_agrees(cutting, {"a": ["C"] * 26}, TRUTH)
    with fails("got no number .returned None"):
        testing.assert_scorer_agrees(lambda *paths: None, {"a": ""}, TRUTH)


def test_calls_that_would_compare_nothing_are_refused():
    for call in (
        lambda: testing.assert_key_agrees(outsider.key, []),
        lambda: testing.assert_key_agrees(outsider.key, metric="massspecgym"),
        lambda: testing.assert_scorer_agrees(outsider.score, truth=TRUTH),
        lambda: strategies.broken_submissions(TRUTH, "no-such-code"),
    ):
        with pytest.raises(InputError):
            call()


@settings(max_examples=20)
@given(st.data())
def test_an_independent_scorer_agrees_on_generated_files(data):
    truth = data.draw(strategies.truths(2))
    broken = st.sampled_from(strategies.REJECTIONS).flatmap(
        lambda code: strategies.broken_submissions(truth, code)
    )
    testing.assert_scorer_agrees(outsider.score, data.draw(strategies.submissions(truth) | broken), truth)


def test_a_disagreement_shrinks_to_a_minimal_case():
    def disagrees(submission):
        try:
            testing.assert_scorer_agrees(
                lambda *paths: outsider.score(*paths, "invalid-dropped"), submission, truth
            )
        except AssertionError:
            return True
        return False

    truth = {"molecule_id": ["m"], "smiles": ["CO"]}
    smallest = find(strategies.submissions(truth), disagrees, settings=settings(max_examples=300))
    assert smallest == {"molecule_id": ["m"], "smiles": ["xx;CO"]}


@pytest.mark.parametrize("mark", ["@", "/", "[13C", "[2H]", "[H]", "+]", "[Hg]", "."])
def test_structures_cover_the_traps(mark):
    assert key_of(
        find(strategies.structures(1), lambda smiles: mark in smiles, settings=settings(max_examples=500))
    )


@settings(max_examples=30)
@given(st.data())
def test_respellings_are_the_same_molecule(data):
    smiles = data.draw(strategies.structures())
    assert key_of(data.draw(strategies.respellings(smiles)), "massspecgym") == key_of(smiles, "massspecgym")


def test_lookalikes_are_other_strings():
    assert canonical_of(find(strategies.respellings("CCO"), lambda text: text != "CCO")) == "CCO"
    assert find(strategies.tautomers("CC=O"), lambda text: text != "CC=O") == "C=CO"
    assert (
        find(strategies.lookalikes("CO"), lambda text: "-" in text, settings=settings(max_examples=500))
        == "C[O-]"
    )


@settings(max_examples=10)
@given(st.data())
def test_candidate_tables_can_be_loaded(data):
    truth = data.draw(strategies.truths(2))
    candidates = data.draw(strategies.candidate_tables(truth))
    dataset = casmi_spec.load_dataset(candidates, truth)
    assert dataset.summary.n_rows == len(candidates["smiles"])


SUITE = """
import sys

def test_start_up_loaded_nothing_heavy():
    assert not {"rdkit", "numpy", "pyarrow", "casmi_spec.testing.assertions"} & set(sys.modules)

def test_fixtures(casmi, casmi_example):
    assert (casmi_example / "truth.csv").exists() and casmi.assert_valid_submission({"a": "C"})

def test_each(casmi_key_case):
    assert casmi_key_case.smiles
"""


def test_the_plugin_in_another_projects_suite(tmp_path):
    (tmp_path / "test_theirs.py").write_text(SUITE)
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--assert=plain", "-p", "casmi_spec.testing.plugin"],
        cwd=tmp_path,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert f"{2 + len(key_cases())} passed" in ran.stdout, ran.stdout


def test_the_plugin_imports_next_to_nothing():
    code = (
        "import sys, pytest; before = set(sys.modules); import casmi_spec.testing.plugin; "
        "print(*{name for name in set(sys.modules) - before if name.split('.')[0] not in sys.stdlib_module_names})"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    ours = {f"casmi_spec{part}" for part in ("", ".core", ".core.version", ".testing", ".testing.plugin")}
    assert set(loaded) == ours | {"lazy_loader"}
