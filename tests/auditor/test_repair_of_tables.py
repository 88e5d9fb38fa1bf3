"""`--fix` on files that are really candidates tables, or are joined in unusual ways."""

import pytest

import casmi_spec
from tests.helpers import table


def fixed(submission, tmp_path):
    casmi_spec.audit(submission, fix=tmp_path / "fixed.csv")
    return (tmp_path / "fixed.csv").read_bytes().decode().removeprefix("molecule_id,smiles\n")


def test_tied_scores_are_not_ordered_by_row(tmp_path):
    rows = [("m", "CCO", 2), *(("m", "C" * length, 1) for length in range(1, 6))]
    forward, backward = (
        fixed(table("molecule_id,smiles,score", *order), tmp_path) for order in (rows, rows[::-1])
    )
    assert forward == backward
    assert forward.startswith("m,CCO;")


def test_several_channels_are_not_merged_by_raw_score(tmp_path):
    with pytest.raises(casmi_spec.InputError, match="casmi-spec apply"):
        fixed(
            table("molecule_id,channel,smiles,score", ("m", "a", "C", 0.9), ("m", "b", "N", -100)), tmp_path
        )


def test_guesses_joined_by_bars_are_recovered_and_cxsmiles_is_left(tmp_path):
    assert fixed({"m": ["CCO|CCC"], "n": ["C[CH2] |^1:1|"]}, tmp_path) == "m,CCO;CCC\nn,C[CH2] |^1:1|\n"


def test_a_carriage_return_in_an_id_is_quoted(tmp_path):
    assert fixed({"a\rb": ["C"]}, tmp_path) == '"a\rb",C\n'
