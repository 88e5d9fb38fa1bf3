import math

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdMolDescriptors
from scipy import stats

from casmi_spec import InputError, audit, reference_rank, score
from casmi_spec.chem import mces
from tests.helpers import table

TRUTH = table("molecule_id,smiles", ("a", "CCCO"), ("b", "CC=O"), ("c", "CCN"), ("d", "CCS"))
GUESSES = {"a": ["CC(C)O", "OCCC"], "b": ["xx", "C=CO"], "c": ["C"] * 10 + ["CCN"]}


def tanimoto(*pair):
    """By the call that MassSpecGym makes, which is not the one that we make."""
    prints = [
        rdMolDescriptors.GetMorganFingerprintAsBitVect(Chem.MolFromSmiles(s), 2, nBits=2048) for s in pair
    ]
    return DataStructs.TanimotoSimilarity(*prints)


def test_the_key_is_the_plain_inchikey14():
    result = score(GUESSES, TRUTH, metric="massspecgym", ranks=True)
    assert result.ranks == {"a": 2, "b": None, "c": 11, "d": None}
    assert {k: hit.rate for k, hit in result.hit_at.items()} == {1: 0, 5: 0.25, 20: 0.5}
    assert (result.signature.metric, result.de_novo) == ("massspecgym", None)
    assert score(GUESSES, TRUTH, ranks=True).ranks["b"] == 2


@pytest.mark.parametrize(("before", "rank"), [(19, 20), (20, None), (255, None)])
def test_a_long_list_is_accepted_and_its_first_20_count(before, rank, tmp_path):
    guesses = ["C" * (count + 1) for count in range(min(before, 30))] + ["C"] * (before - 30) + ["CCCO"]
    assert score({"a": guesses}, TRUTH, metric="massspecgym", ranks=True).ranks["a"] == rank
    assert reference_rank(guesses, ["CCCO"], "massspecgym") == (rank or 0)
    assert audit({"a": guesses}, metric="massspecgym", fix=tmp_path / "fixed.csv").accepted
    assert (tmp_path / "fixed.csv").read_text().endswith(";CCCO\n")


def test_a_failed_guess_keeps_its_slot():
    guesses = {"a": ["", "CCCO"], "b": [None, "CC=O"], "c": ["xx", "CCN"], "d": ["CCS"]}
    result = score(guesses, TRUTH, metric="massspecgym", ranks=True, de_novo=True)
    assert result.ranks == {"a": 2, "b": 2, "c": 2, "d": 1}
    assert (result.de_novo[1].tanimoto.value, result.de_novo[10].tanimoto.value) == (0.25, 1)
    assert score(guesses, TRUTH, ranks=True).ranks["a"] == 1


def test_top_k_accuracy_and_tanimoto():
    top = score(GUESSES, TRUTH, metric="massspecgym", de_novo=True).de_novo
    assert {k: each.accuracy.value for k, each in top.items()} == {1: 0, 10: 0.25}
    assert top[1].tanimoto.value == pytest.approx((tanimoto("CC(C)O", "CCCO") + tanimoto("C", "CCN")) / 4)
    assert top[10].tanimoto.value == pytest.approx((1 + tanimoto("C=CO", "CC=O") + tanimoto("C", "CCN")) / 4)
    assert top[10].tanimoto.ci[0] < top[10].tanimoto.value < top[10].tanimoto.ci[1]
    assert (top[10].mces, top[10].n_mces_timed_out) == (None, 0)


def test_the_fingerprint_has_radius_2_and_2048_bits_and_the_nearest_answer_counts():
    guess = "CC1C(C(C(C(O1)OCC2C(C(C(C(O2)OC3=C(OC4=CC(=CC(=C4C3=O)O)O)C5=CC(=C(C=C5)O)O)O)O)O)O)O)O"
    answer = "COc1cc(CNC(=O)CCCCC=CC(C)C)ccc1OC1OC(CO)C(O)C(O)C1OC(=O)c1cnc2ccccc2c1Cl"
    truth = table("molecule_id,smiles", ("a", f"N,{answer},S"))
    top = score({"a": [guess]}, truth, metric="massspecgym", de_novo=True).de_novo
    assert top[1].tanimoto.value == tanimoto(guess, answer) > 0


def test_top_k_mces():
    pytest.importorskip("myopic_mces")
    top = score(GUESSES, TRUTH, metric="massspecgym", mces=True).de_novo
    # a: one bond moves. b: invalid, then two bond orders differ. c: two bonds are lacking. d: no row.
    assert {k: each.mces.value for k, each in top.items()} == {
        1: (2 + 100 + 2 + 100) / 4,
        10: (0 + 2 + 2 + 100) / 4,
    }


def test_mces_with_no_readable_guess():
    pytest.importorskip("myopic_mces")
    top = score({"a": ["xx"]}, TRUTH, metric="massspecgym", mces=True).de_novo
    assert (top[10].mces.value, top[10].tanimoto.value) == (100, 0)


def test_a_pair_that_times_out_counts_as_the_threshold_and_is_reported(monkeypatch, cli, tmp_path):
    def distances(pairs, threshold, *, always_stronger_bound):
        assert (threshold, always_stronger_bound) == (15, True)
        return [math.nan if guess == "CCN" else 400.0 for guess, _ in pairs]

    monkeypatch.setattr(mces, "distances", distances)
    (tmp_path / "s.csv").write_text("molecule_id,smiles\na,CCC;CCN\n")
    (tmp_path / "t.csv").write_text("molecule_id,smiles\na,CCO\n")
    arguments = (
        "score",
        tmp_path / "s.csv",
        "--truth",
        tmp_path / "t.csv",
        "--metric",
        "massspecgym",
        "--with-mces",
    )
    top = cli(*arguments, "--json").json["de_novo"]
    assert [(each["mces"]["value"], each["n_mces_timed_out"]) for each in top.values()] == [(100, 0), (15, 1)]
    assert all(
        text in cli(*arguments).stdout for text in ("top-10 MCES", "top-1 Tanimoto", "1 pair timed out")
    )


def test_mces_at_1_reads_only_the_first_guess_and_has_no_upper_limit(monkeypatch):
    asked = []
    monkeypatch.setattr(mces, "distances", lambda pairs, *_, **__: asked.extend(pairs) or [2.0, 130.0])
    result = score(GUESSES, TRUTH, metric="massspecgym", mces_at_1=True)
    assert asked == [("CC(C)O", "CCCO"), ("C", "CCN")]
    assert (result.mces_at_1.value, result.de_novo) == ((2 + 100 + 130 + 100) / 4, None)


def test_massspecgyms_intervals_can_be_had():
    """Its evaluation notebook calls SciPy's bootstrap on one value for each spectrum."""
    answers = ["C" * (1 + row // 10) + "O" for row in range(400)]
    right = np.arange(400) < 120
    truth = table("molecule_id,smiles", *((f"s{row}", text) for row, text in enumerate(answers)))
    guesses = {f"s{row}": [text if right[row] else "N"] for row, text in enumerate(answers)}
    theirs = stats.bootstrap(
        (right * 1.0,), np.mean, confidence_level=0.999, n_resamples=20_000, random_state=0
    )
    rows, structures = (
        score(guesses, truth, metric="massspecgym", confidence=0.999, resample=unit).hit_at[1].ci
        for unit in ("rows", "structures")
    )
    assert rows == pytest.approx(tuple(theirs.confidence_interval), abs=0.01)
    assert structures[0] < rows[0] - 0.1 and structures[1] > rows[1] + 0.1


def test_wrong_calls():
    with pytest.raises(InputError, match="give a share"):
        score(GUESSES, TRUTH, confidence=99.9)
    with pytest.raises(InputError, match="did you mean 'rows'"):
        score(GUESSES, TRUTH, resample="row")
    with pytest.raises(InputError, match="add --metric massspecgym"):
        score(GUESSES, TRUTH, de_novo=True)
    with pytest.raises(InputError, match="did you mean 'massspecgym'"):
        score(GUESSES, TRUTH, metric="MassSpecGym")
