import ast
import re

import pandas as pd
import pyarrow as pa
import pytest
import rdkit
from hypothesis import given, settings
from hypothesis import strategies as st

import casmi_spec
from casmi_spec import InputError, SubmissionRejectedError, reference_mrr, reference_rank, score
from casmi_spec.chem import lookup
from casmi_spec.conformance.cases import BadTruth, Rejected, score_cases
from casmi_spec.conformance.run import case_files
from casmi_spec.core.profiles import CASMI26
from casmi_spec.testing import strategies
from tests.helpers import ROOT, table

CASES = score_cases()
contests = strategies.truths(3).flatmap(
    lambda truth: st.tuples(strategies.submissions(truth), st.just(truth))
)
TRUTH = table("molecule_id,smiles", ("a", "CCO"), ("b", "CCN"), ("c", "CCS"), ("d", "CCF"))


def by_id(columns):
    return dict(zip(columns["molecule_id"], columns["smiles"], strict=True))


def one(guesses, answer):
    return {"molecule_id": ["m"], "smiles": [guesses]}, {"molecule_id": ["m"], "smiles": [answer]}


def test_the_official_cases_are_all_there():
    assert sum(case.confirmed for case in CASES) == 55


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_scoring_case(case, cli):
    with case_files(case.submission, case.truth) as (submission, truth):
        ran = cli("score", submission, "--truth", truth, "--json")
    if isinstance(case.expect, BadTruth):
        assert (ran.status, ran.stdout) == (2, "")
        assert "truth.csv" in ran.stderr
    elif isinstance(case.expect, Rejected):
        assert (ran.status, {found["code"] for found in ran.json["findings"]}) == (1, {case.expect.rejected})
    else:
        assert (ran.status, ran.json["mrr"]) == (0, pytest.approx(case.mrr, abs=1e-15))


def test_the_reference_on_every_case_that_is_not_about_the_file():
    def cells(path):
        return by_id(pd.read_csv(path, dtype=str))

    for case in CASES:
        code = getattr(case.expect, "rejected", None)
        if code in ("null-cell", "repeated-id", "missing-column") or "repeated id" in case.name:
            continue
        with case_files(case.submission, case.truth) as paths:
            guesses, answers = map(cells, paths)
        if case.mrr is None:
            with pytest.raises(InputError):
                reference_mrr(guesses, answers)
        else:
            assert reference_mrr(guesses, answers) == pytest.approx(case.mrr), case.name


def test_the_reference_takes_lists_and_cells_alike():
    assert reference_rank(["xx", "", " OCC "], ["*C", "CCO"]) == reference_rank("xx;; OCC ", "*C,CCO") == 2
    assert reference_rank("C=CO", "CC=O", "massspecgym") == 0
    assert reference_mrr({"m": ["C=CO"]}, {"m": ["CC=O"]}, "massspecgym") == 0


def test_the_official_score_of_a_real_submission(real_data):
    folder = real_data / "casmi499"
    result = score(folder / "submission.csv", folder / "truth.csv")
    assert (result.mrr, result.n_molecules) == (pytest.approx(0.5410954686107752, abs=1e-15), 499)
    # MetFrag's published top-1 count, which is by plain InChIKey14.
    plain = score(folder / "submission.csv", folder / "truth.csv", metric="massspecgym")
    assert plain.hit_at[1].rate == 215 / 499


@given(contests, st.sampled_from(["casmi26", "massspecgym"]))
def test_the_fast_scorer_equals_the_reference(contest, metric):
    submission, truth = contest
    assert score(submission, truth, metric=metric).mrr == reference_mrr(
        by_id(submission), by_id(truth), metric
    )


@settings(max_examples=20)
@given(contests, st.randoms(use_true_random=False))
def test_the_order_of_rows_and_columns_changes_nothing(contest, random):
    def shuffled(columns):
        order = random.sample(range(len(columns["smiles"])), len(columns["smiles"]))
        return {name: [values[row] for row in order] for name, values in reversed(columns.items())}

    assert score(*map(shuffled, contest), ranks=True) == score(*contest, ranks=True)


@settings(max_examples=25)
@given(st.data())
def test_moving_the_truth_up_never_lowers_the_score(data):
    answer = data.draw(strategies.structures())
    others = data.draw(
        st.lists(strategies.lookalikes(answer) | strategies.structures(), min_size=1, max_size=5)
    )
    low = data.draw(st.integers(1, len(others)))
    high = data.draw(st.integers(0, low - 1))
    lower, higher = (
        score(*one(";".join([*others[:at], answer, *others[at:]]), answer)).mrr for at in (low, high)
    )
    assert higher >= max(lower, 1 / (high + 1))


@pytest.mark.parametrize("before", range(5))
def test_a_hit_behind_misses_of_its_own_skeleton(before):
    misses = ["CCC=CCC", "C=CCCCC", "CCCCCC", "C#CCCCC"][:before]
    assert score(*one(";".join([*misses, "CC=CCCC", "C(C)=CCCC"]), "CCCC=CC")).mrr == 1 / (before + 1)


def test_only_guesses_with_the_answers_skeleton_are_keyed_and_none_after_a_hit(monkeypatch):
    keyed, keys = set(), lookup.keys
    monkeypatch.setattr(
        lookup, "keys", lambda texts, *rest: keys([t for t in texts if not keyed.add(t)], *rest)
    )
    assert score(*one("COC;xx;CC=O;OCC;C=CO", "CCO")).mrr == 0.25
    assert keyed == {"CCO", "CC=O", "OCC"}
    keyed.clear()
    assert score(*one("OCC;CC=O", "CCO")).mrr == 1
    assert keyed == {"CCO", "OCC"}


def test_every_figure(caplog):
    guesses = {"a": ["OCC"], "b": ["C"] * 4 + ["CCN"], "c": ["C"] * 10 + ["CCS"], "x": ["C"], "y": ["C"]}
    result = score(guesses, TRUTH, ranks=True, seed=3)
    assert result.mrr == pytest.approx((1 + 1 / 5 + 1 / 11) / 4)
    assert result.ci[0] < result.mrr < result.ci[1]
    assert {k: hit.rate for k, hit in result.hit_at.items()} == {1: 0.25, 5: 0.5, 10: 0.5}
    assert (result.hit_at[1].ci, result.hit_at[5].ci) == ((0, 1), (0, 1))  # Four molecules say little.
    assert (result.recall, result.cutoff, result.n_molecules, result.n_missing, result.n_unknown) == (
        0.75,
        25,
        4,
        1,
        2,
    )
    assert result.ranks == {"a": 1, "b": 5, "c": 11, "d": None}
    assert str(result.signature) == f"metric:casmi26|rdkit:2026.03.3|version:{casmi_spec.__version__}|seed:3"
    assert "no row for 1 molecule, scored 0: 'd'" in caplog.text
    assert "ignored 2 ids not in the truth: 'x', 'y'\n" in caplog.text
    assert (score(guesses, TRUTH).ranks, result.de_novo) == (None, None)


def test_the_seed_moves_the_interval_alone(workdir):
    first, second = (score("submission.csv", "truth.csv", seed=seed) for seed in (0, 1))
    assert first.mrr == second.mrr and first.ci != second.ci


def test_molecules_with_one_answer_are_resampled_together():
    truth = table("molecule_id,smiles", ("a", "CCO"), ("b", "OCC,CCN"), ("c", "NCC"))
    guesses = {"a": ["CCO"], "b": ["C"], "c": ["C"]}
    # One draw leaves 97.5% of the molecules unseen, at either end of the scale.
    assert score(guesses, truth).ci == pytest.approx((1 / 3 - 0.975 / 3, 1 / 3 + 0.975 * 2 / 3))


def test_ids_are_text_and_a_near_miss_is_pointed_out(caplog):
    truth = table("molecule_id,smiles", ("007", "CCO"), ("M1", "CCO"))
    assert score({"7": ["CCO"], "m1": ["CCO"]}, truth).mrr == 0
    assert "only case or spaces are off in 'm1'" in caplog.text


def test_a_truth_may_hold_an_inchi_and_an_alternative_with_no_key(caplog):
    assert score(*one("C;OCC", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3")).mrr == 0.5
    assert score(*one("xx;OCC", "xx, CCO")).mrr == 0.5
    assert "the alternative 'xx' has no key and is dropped" in caplog.text


@pytest.mark.parametrize("answer", ["", "xx", "*C,C1CC", "InChI=1S/nonsense,CCO"])
def test_an_answer_with_no_key_is_an_error_with_its_line(answer, tmp_path):
    truth = tmp_path / "truth.csv"
    truth.write_text(f'molecule_id,smiles\nz,CCO\na,"{answer}"\n')
    with pytest.raises(InputError, match=r"truth.csv:3: the answer for 'a' .* has no key"):
        score({"z": ["CCO"]}, truth)


def test_a_keyed_truth_is_not_keyed_again(tmp_path, monkeypatch):
    casmi_spec.keys(TRUTH, tmp_path / "truth.parquet")
    keyed, keys = set(), lookup.keys
    monkeypatch.setattr(
        lookup, "keys", lambda texts, *rest: keys([t for t in texts if not keyed.add(t)], *rest)
    )
    assert score({"a": ["OCC"]}, tmp_path / "truth.parquet").mrr == 0.25
    assert keyed == {"OCC"}


def test_every_kind_of_source_scores_alike(tmp_path):
    frame = pd.DataFrame({"molecule_id": ["a", "b"], "smiles": ["None;CCO", "CCN"]})
    frame.to_csv(tmp_path / "s.csv.gz")
    frame.to_parquet(tmp_path / "s.pq")
    frame.to_json(tmp_path / "s.ndjson", orient="records", lines=True)
    sources = [frame, frame.set_index("molecule_id"), pa.table(frame), {"a": (None, "CCO"), "b": "CCN"}]
    assert {score(source, TRUTH).mrr for source in (*sources, *tmp_path.glob("s.*"))} == {0.375}


@pytest.mark.parametrize("cell", [None, float("nan"), []])
def test_a_mapping_with_no_guesses_is_rejected(cell):
    with pytest.raises(SubmissionRejectedError, match=r"submission:2 a: null-cell: .*1 more") as raised:
        score({"a": cell, "b": cell}, TRUTH)
    assert not raised.value.audit.accepted


def test_the_terminal_shows_the_figures(cli, workdir):
    arguments = "score", "submission.csv", "--truth", "truth.csv", "--ranks"
    mrr, shown = cli(*arguments, "--json").json["mrr"], cli(*arguments).stdout
    assert f"MRR@25 {mrr:.4f}" in shown
    assert all(text in shown for text in ("hit@10", "recall@25", "m_001", "metric:casmi26"))


class TestAnotherRdkit:
    @pytest.fixture(autouse=True)
    def _installed(self, monkeypatch, workdir):
        monkeypatch.setattr(rdkit, "__version__", "2025.09.1")
        (workdir / "s.csv").write_text("molecule_id,smiles\nm,CCO\n")

    @pytest.mark.parametrize("command", ["score s.csv --truth s.csv", "audit s.csv"])
    def test_is_refused_unless_allowed_and_then_stamped(self, cli, command):
        refused = cli(*command.split())
        assert (refused.status, refused.stdout) == (2, "")
        assert "pip install rdkit==2026.3.3" in refused.stderr
        allowed = cli(*command.split(), "--allow-other-rdkit", "--json")
        assert (allowed.status, allowed.json["signature"]["rdkit_override"]) == (0, True)
        assert "rdkit:2025.09.1(override)" in cli(*command.split(), "--allow-other-rdkit").stdout

    def test_is_refused_by_the_key_and_the_reference(self):
        for call in (lambda: casmi_spec.key("CCO"), lambda: reference_rank("CCO", "CCO")):
            with pytest.raises(InputError, match=r"2025\.09\.1 is installed"):
                call()

    def test_suits_a_profile_that_names_no_release(self):
        signature = score("s.csv", "s.csv", metric="massspecgym").signature
        assert (signature.rdkit, signature.rdkit_override) == ("2025.09.1", False)


def test_the_cut_off_is_written_only_in_the_profile():
    def places(path):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        # How many names a message lists has nothing to do with slots.
        unrelated = [
            arg
            for node in nodes
            if getattr(getattr(node, "func", 0), "id", 0) == "examples"
            for arg in node.args
        ]
        return [
            f"{path.relative_to(ROOT).as_posix()}"
            for node in nodes
            if isinstance(node, ast.Constant) and node not in unrelated
            if re.search(rf"(?<![\w.]){CASMI26.cutoff}(?!\w|\.[1-9]|\.0\d)", str(node.value))
        ]

    found = [place for path in sorted((ROOT / "casmi_spec").rglob("*.py")) for place in places(path)]
    # An InChIKey's first two blocks happen to have as many characters.
    found = [place for place in found if place != "casmi_spec/annotation/structures.py"]
    assert found == ["casmi_spec/core/profiles.py"]
