import pytest

import casmi_spec
from casmi_spec import InputError

TRUTH = {"molecule_id": ["a", "b"], "smiles": ["CCO", "CCN"]}
ETHANOL = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"


def fixed(tmp_path, text):
    (tmp_path / "in.csv").write_text(text)
    casmi_spec.audit(tmp_path / "in.csv", fix=tmp_path / "out.csv")
    return (tmp_path / "out.csv").read_text().splitlines()[1:]


@pytest.mark.parametrize("quote", ['"', ""])
def test_an_inchi_is_converted_in_its_slot(tmp_path, quote):
    cell = f"N;{ETHANOL};InChI=1S/ClH.Na/h1H;/q;+1/p-1;;OCC;InChI=broken;O"
    assert fixed(tmp_path, f"molecule_id,smiles\na,{quote}{cell}{quote}\n") == ["a,N;CCO;[Cl-].[Na+];O"]


def test_rows_are_merged_by_a_score_under_any_known_name(tmp_path):
    assert fixed(tmp_path, "molecule_id,smiles,confidence\na,C,1\na,N,2\n") == ["a,N;C"]
    assert fixed(tmp_path, "molecule_id,smiles,score,lower_is_better\na,C,2,true\na,N,1,true\n") == ["a,N;C"]
    with pytest.raises(InputError, match="several channels"):
        fixed(tmp_path, "molecule_id,smiles,score,Engine\na,C,1,x\na,N,2,y\n")
    with pytest.raises(InputError, match="score is 'high' on line 3"):
        fixed(tmp_path, "molecule_id,smiles,score\na,C,1\na,N,high\n")


@pytest.mark.parametrize(("metric", "mrr"), [("casmi26", 1), ("massspecgym", 0.75)])
def test_an_empty_guess_keeps_its_slot_only_under_massspecgym(metric, mrr):
    assert casmi_spec.score({"a": ";CCO", "b": "CCN;;"}, TRUTH, metric=metric).mrr == mrr
    assert casmi_spec.score({"a": ["", "CCO"], "b": ["CCN"]}, TRUTH, metric=metric).mrr == mrr


@pytest.mark.parametrize("failed", ["", ";;", [None]])
def test_under_massspecgym_a_row_of_failed_guesses_scores_nothing(failed):
    submission = {"a": failed, "b": "CCN"}
    assert casmi_spec.score(submission, TRUTH, metric="massspecgym").mrr == 0.5
    assert casmi_spec.audit(submission, metric="massspecgym").accepted
    assert not casmi_spec.audit(submission).accepted
