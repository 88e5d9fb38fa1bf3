"""No silent wrong answer: what is wrong with a table is refused or counted, and placed."""

import gzip
import json

import pyarrow as pa
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.core import limits
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.data.truth import read_truth
from tests.helpers import policy, simulated, table

HEADER = b"molecule_id,smiles,score\n"
ROW = b'{"molecule_id": "m", "smiles": "C", "score": %s}\n'
LONG = HEADER + b"m,C,1\n" * 100

BAD = {
    "a.csv: is empty": b"",
    "a.csv: has a header but no rows": HEADER,
    "a.csv:1: no column 'molecule_id' among 'id', 'smiles'": b"id,smiles\nm,C\n",
    "a.csv:1: the columns 'score', 'Score'": b"molecule_id,smiles,score,Score\nm,C,1,2\n",
    "a.csv:4: the row has 4 fields": HEADER + b"m,C,1\n\nm,C,1,5\n",
    "a.csv:3: score is '#DIV/0!'": HEADER + b"m,C,1\nm,N,#DIV/0!\n",
    "a.csv:2: score is '1,234', where the comma": HEADER + b'm,C,"1,234"\n',
    "a.csv:4: molecule_id is empty": HEADER + b" \n,,\n,C,1\n",
    "a.csv:3: molecule_id is empty": HEADER + b"m," + b"C" * 3_000_000 + b",1\n,C,1\n",
    "a.csv:2: a quote is opened": b'molecule_id,score,smiles\nm,1,"C\nm,2,N\n',
    "a.csv:1: the file's encoding is not UTF-8": LONG.decode().encode("utf-16"),
    "a.csv:102: the file's encoding is not UTF-8": LONG + "é,C,1\n".encode("latin-1"),
    "a.csv: has several rows for a molecule but no 'score'": b"molecule_id,smiles\nm,C\nm,N\n",
    "a.csv.gz: cannot be read": gzip.compress(LONG)[:-12],
    "a.parquet: is not readable": LONG,
    "a.xlsx: is not readable as .xlsx": b"PK",
    "a.json: is a JSON document": b"[]",
    "a.jsonl:2: '{' is not a JSON object": ROW % b"1" + b"{\n",
    "a.jsonl:2: 'score' is text here but a number above": ROW % b"1" + ROW % b'"n/a"',
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_refused_with_its_place(tmp_path, message):
    (path := tmp_path / message.split(":")[0]).write_bytes(BAD[message])
    with pytest.raises(InputError) as raised:
        read_candidates(path, CASMI26)
    assert message in str(raised.value)


def test_a_fault_among_several_files_names_its_own(tmp_path):
    (tmp_path / "a.csv").write_text("molecule_id,smiles\nm,C\n")
    (tmp_path / "b.csv").write_text("molecule_id,smiles,class\nn,C,1\nm,N,2\n")
    with pytest.raises(InputError, match=r"b\.csv:3: molecule_id 'm' is repeated from .*a\.csv:2"):
        read_truth(tmp_path / "*.csv", CASMI26)


def test_a_row_keeps_its_number_when_the_table_is_sorted():
    with pytest.raises(InputError, match="truth, row 1: the answer for 'z'"):
        read_truth(table("molecule_id,smiles", ("z", "?"), ("a", "C")), CASMI26)


@pytest.mark.parametrize("other", ["truth", "molecules"])
def test_tables_that_share_no_id_show_examples_of_both(other):
    rows = table("molecule_id,smiles,score", ("007", "C", 1))
    with pytest.raises(InputError, match=r"'007'.*'7'"):
        casmi_spec.load_dataset(rows, **{other: table("molecule_id,smiles", ("7", "C"))})


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_bad_rows_are_counted_and_never_ranked_first(tmp_path, caplog, name):
    rows = [("N", float("nan")), ("O", float("inf")), ("S", None), ("NaN(", 9), ("C" * 30_000, 8), ("CC", -1)]
    lines = {
        "a.csv": [HEADER.decode(), *(f"m,{smiles},{score or ''}" for smiles, score in rows)],
        "a.jsonl": [
            json.dumps({"molecule_id": "m", "smiles": smiles, "score": score}) for smiles, score in rows
        ],
    }
    (tmp_path / name).write_text("\n".join(lines[name]))
    result = casmi_spec.evaluate(policy(), tmp_path / name, table("molecule_id,smiles", ("m", "CC")))
    assert (result.mrr, result.data.rows_without_score, result.data.rows_without_structure) == (1, 3, 2)
    assert "'NaN('" in caplog.text


def test_a_channel_far_worse_than_chance_gets_a_hint(caplog):
    result = casmi_spec.evaluate(policy(), *simulated(60, {"good": 2, "distance": -2, "blind": 0}))
    assert result.reversed_channels == ["distance"]
    assert "lower-is-better" in caplog.text


def test_too_many_channels_are_refused():
    names = [str(number) for number in range(limits.CHANNELS + 1)]
    with pytest.raises(InputError, match="over the limit"):
        read_candidates(
            pa.table({"molecule_id": names, "smiles": names, "score": names, "channel": names}), CASMI26
        )
