"""Tables in pieces, and what a process that reads them loads and leaves behind."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest

from casmi_spec import InputError
from casmi_spec.io import columnar, delimited, json_lines, read, write
from casmi_spec.io.layout import Layout
from casmi_spec.io.write import write_pieces, write_table

LAYOUT = Layout(("smiles",))
WHOLE = pa.table({"smiles": [f"C{n}" for n in range(2000)], "note": ['a,"b"\nc', "é"] * 1000})


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 2**12)
    monkeypatch.setattr(json_lines, "_BATCH_BYTES", 2**12)
    monkeypatch.setattr(columnar, "_BATCH_ROWS", 2**8)
    monkeypatch.setattr(write, "_BATCH_ROWS", 2**8)


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv.gz", "jsonl", "jsonl.gz", "parquet", "feather", "csv.zst", "jsonl.bz2"]
)
def test_pieces_go_out_as_they_came_in(tmp_path, suffix):
    write_table(WHOLE, source := tmp_path / f"a.{suffix}")
    pieces = [piece.data for piece in read.stream_table(source, LAYOUT)]
    assert max(map(len, pieces)) < len(WHOLE) / 4
    write_pieces(pieces, copy := tmp_path / f"b.{suffix}")
    assert read.read_table(copy, LAYOUT).data.equals(WHOLE)


def test_a_line_of_spaces_part_way_loses_and_repeats_no_row(tmp_path):
    rows = [f"C{n},x\n" for n in range(3000)]
    (path := tmp_path / "a.csv").write_text("".join(["smiles,note\n", *rows[:2000], "  \n", *rows[2000:]]))
    pieces = list(read.stream_table(path, LAYOUT))
    assert [text for piece in pieces for text in piece.data["smiles"].to_pylist()] == [
        row[:-3] for row in rows
    ]
    assert pieces[-1].where(len(pieces[-1]) - 1) == f"{path}:3002"


def test_pieces_may_differ_where_the_output_can_hold_it(tmp_path):
    pieces = [pa.table({"a": [1], "b": [None]}), pa.table({"a": [float("nan"), 2.5]}), pa.table({"b": ["x"]})]
    write_pieces(pieces, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "a,b\n1,\nnan,\n2.5,\n,x\n"
    write_pieces(pieces, tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text().splitlines()[1]) == {"a": None}
    with pytest.raises(InputError, match="change part-way"):
        write_pieces(pieces, tmp_path / "a.parquet")
    assert not (tmp_path / "a.parquet").exists()


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_columns_of_one_name_are_all_kept(tmp_path, name):
    write_table(pa.table([["C"], [1], [2]], ["smiles", "x", "x"]), tmp_path / name)
    assert read.read_table(tmp_path / name, LAYOUT).data.to_pylist() == [{"smiles": "C", "x": 1, "x.3": 2}]


def test_a_process_that_stops_part_way_exits_cleanly_and_loads_no_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("molecule_id,smiles,score\n" + "m,CCO,1\n" * 500_000)
    code = """
import sys
from casmi_spec.importers.convert import import_candidates
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import stream_table
import_candidates("table", "a.csv", "b.parquet")
next(unfinished := stream_table("a.csv", Layout(("smiles",))))
print("pandas" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "False\n", "")
