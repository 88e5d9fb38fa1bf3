"""Whatever holds a table, it reads the same; and an output's extension is honoured or refused."""

import errno
import gzip
import lzma
import pickle
import sqlite3
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import casmi_spec
from casmi_spec import InputError
from casmi_spec.core import limits
from casmi_spec.core.files import write_text
from casmi_spec.io.arrow import Coded
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
from casmi_spec.io.write import write_pieces, write_table
from tests.helpers import policy

LAYOUT = Layout(("molecule_id", "smiles"), ("score",))
TRUTH = {"molecule_id": ["007", "7"], "smiles": ["CCO", "CCN"]}
ROWS = {"molecule_id": ["007", "007", "7"], "smiles": ["COC", "CCO", "CCN"], "score": [0.9, 0.25, 3.0]}
LISTS = {"molecule_id": ["007", "7"], "smiles": [[None, "CCO"], ["CCN", "CNC"]]}


def as_read(source):
    table = read_table(source, LAYOUT)
    texts = {name: table.text(name).objects().tolist() for name in ("molecule_id", "smiles")}
    return texts | {"score": table.numbers("score").tolist()}


@pytest.mark.parametrize(
    "suffix",
    [
        "csv",
        "tsv",
        "psv",
        "csv.gz",
        "csv.bz2",
        "tsv.zst",
        "jsonl.lz4",
        "csv.br",
        "parquet",
        "parquet.gz",
        "feather",
        "xlsx",
    ],
)
def test_what_is_written_reads_back(tmp_path, suffix):
    write_table(ROWS, tmp_path / f"a.{suffix}")
    assert as_read(tmp_path / f"a.{suffix}") == ROWS


@pytest.mark.parametrize(
    ("suffix", "read"), [("feather", pd.read_feather), ("csv.bz2", pd.read_csv), ("xlsx", pd.read_excel)]
)
def test_other_programs_read_what_is_written(tmp_path, suffix, read):
    write_table(ROWS, tmp_path / f"a.{suffix}")
    options = {"engine": "openpyxl"} if suffix == "xlsx" else {}
    assert read(tmp_path / f"a.{suffix}", **options)["score"].tolist() == ROWS["score"]


@pytest.mark.parametrize("name", ["a.json", "a.xls", "a.csv.xz", "a.zip", "a.sdf", "a.xlsx.gz"])
def test_an_extension_that_cannot_be_honoured_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot be written with this extension"):
        write_table(ROWS, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_text_is_compressed_as_named_and_never_passed_off_as_another_kind(tmp_path):
    write_text(tmp_path / "a.json.gz", "{}")
    assert gzip.decompress((tmp_path / "a.json.gz").read_bytes()) == b"{}"
    with pytest.raises(InputError, match=r"is text, not \.parquet"):
        write_text(tmp_path / "a.parquet", "{}")


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_a_full_disk_is_named_and_the_old_file_is_kept(tmp_path, suffix):
    def pieces():
        yield pa.table(ROWS)
        raise OSError(errno.ENOSPC, "full")

    (path := tmp_path / f"a.{suffix}").write_text("old")
    with pytest.raises(InputError, match="free some space"):
        write_pieces(pieces(), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "kind", [pa.string_view(), pa.large_string(), pa.binary(), pa.dictionary(pa.int8(), pa.string())]
)
def test_every_type_of_text_is_read(kind, tmp_path):
    def typed(columns):
        return pa.table(
            {name: pa.array(cells, None if name == "score" else kind) for name, cells in columns.items()}
        )

    pq.write_table(typed(TRUTH), tmp_path / "truth.parquet")
    assert casmi_spec.evaluate(policy(), typed(ROWS), tmp_path / "truth.parquet").mrr == 0.75
    assert casmi_spec.score(typed(TRUTH), tmp_path / "truth.parquet").mrr == 1
    assert casmi_spec.keys(tmp_path / "truth.parquet", tmp_path / "keyed.csv").n_without_key == 0
    assert (tmp_path / "keyed.csv").read_text().splitlines()[1] == "007,CCO,LFQSCWFLJHTTHZ"


def test_polars_frames_are_read():
    pl = pytest.importorskip("polars")
    rows = pl.DataFrame(ROWS).with_columns(pl.lit("x").cast(pl.Categorical).alias("channel"))
    assert casmi_spec.evaluate(policy(), rows.lazy(), pl.DataFrame(TRUTH)).mrr == 0.75
    assert casmi_spec.score(pl.DataFrame(LISTS), pl.DataFrame(TRUTH)).mrr == 0.75


@pytest.mark.parametrize(
    "source",
    [
        LISTS,
        pd.DataFrame(LISTS),
        pd.DataFrame(LISTS | {"smiles": [(None, "CCO"), "CCN;CNC"]}),
        pa.table(LISTS | {"smiles": pa.array(LISTS["smiles"], pa.list_view(pa.string()))}),
        pa.table(LISTS | {"smiles": pa.array(LISTS["smiles"], pa.list_(pa.string(), 2))}),
    ],
)
def test_a_cell_may_hold_a_list_of_guesses(source):
    assert casmi_spec.score(source, TRUTH).mrr == 0.75


def test_an_id_that_became_a_float_is_still_a_whole_number():
    table = read_table({"molecule_id": [7.0, 123456789012.0], "smiles": ["C", "N"]}, LAYOUT)
    assert table.text("molecule_id").distinct() == ["7", "123456789012"]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


SHEET = [["Run 3"], [], ["Molecule ID", "SMILES", "Score"], ["007", "COC", 0.9], [], ["007", "CCO", 0.25]]


def test_the_sheet_with_our_columns_is_read(tmp_path):
    assert as_read(workbook(tmp_path / "a.xlsx", notes=[["hello"]], hits=[*SHEET, [7, "CCN", 3]])) == ROWS
    with pytest.raises(InputError, match="sheet 'hits', row 7: score is 'high'"):
        as_read(workbook(tmp_path / "a.xlsx", hits=[*SHEET, [7, "CCN", "high"]]))
    with pytest.raises(InputError, match="the sheets 'pos', 'neg' could each be"):
        as_read(workbook(tmp_path / "a.xlsx", pos=SHEET, neg=SHEET))


def test_categories_are_read_as_their_text():
    # With a value that is not in use, one that is there twice, and both kinds of null.
    column = pa.DictionaryArray.from_arrays([3, None, 1, 2, 4, 3], ["unused", "b", None, "a", "b"])
    coded = Coded.of(column)
    assert (coded.objects().tolist(), coded.distinct()) == (["a", "", "b", "", "b", "a"], ["a", "", "b"])


def test_a_users_text_is_never_a_formula(tmp_path):
    names = ["=1+1", "-x", " @y", "007", "a=b", "<r>&</r>"]
    data = {"=name": names, "error": [-1.5, float("nan"), None, 0.0, 1.0, 2.0]}
    write_table(data, tmp_path / "a.xlsx", for_spreadsheet=True)
    rows = (
        CalamineWorkbook.from_path(tmp_path / "a.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[0] for row in rows] == ["=name", *names]
    assert [row[1] for row in rows[1:4]] == [-1.5, "", ""]
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert ("<f>" in sheet, 'state="frozen"' in sheet, 'autoFilter ref="A1:B7"' in sheet) == (
        False,
        True,
        True,
    )
    write_table(data, tmp_path / "a.csv", for_spreadsheet=True)
    lines = (tmp_path / "a.csv").read_text().splitlines()
    assert lines[:6] == ["'=name,error", "'=1+1,-1.5", "'-x,nan", "' @y,", "007,0.0", "a=b,1.0"]


def test_a_zip_of_one_table_is_that_table(tmp_path, monkeypatch):
    pd.DataFrame(ROWS).to_csv(tmp_path / "a.csv.zip", index=False)
    pd.DataFrame(TRUTH).to_csv(tmp_path / "submission.zip", index=False)
    assert as_read(tmp_path / "a.csv.zip") == ROWS
    assert casmi_spec.score(tmp_path / "submission.zip", TRUTH).mrr == 1
    with zipfile.ZipFile(tmp_path / "a.csv.zip", "a") as archive:
        archive.writestr("../b.csv", "")
    with pytest.raises(InputError, match=r"holds 'a\.csv', 'b\.csv'"):
        as_read(tmp_path / "a.csv.zip")
    monkeypatch.setattr(limits, "ZIP_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        as_read(tmp_path / "submission.zip")


def test_a_file_of_another_kind_is_named_as_that_kind(tmp_path):
    pq.write_table(pa.table(ROWS), tmp_path / "parquet.csv")
    workbook(tmp_path / "excel.tsv", hits=SHEET)
    workbook(tmp_path / "excel.parquet", hits=SHEET)
    sqlite3.connect(tmp_path / "a.db").execute("create table a (b)").connection.close()
    (tmp_path / "a.csv.xz").write_bytes(lzma.compress(b"a"))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(ROWS))
    (tmp_path / "a.mgf").write_text("BEGIN IONS\n")
    kinds = {"parquet.csv": "Parquet", "excel.tsv": "Excel", "excel.parquet": "Excel", "a.db": "SQLite"}
    for name, kind in (kinds | {"a.csv.xz": "xz file", "a.pkl": "pickle", "a.mgf": "spectra"}).items():
        with pytest.raises(InputError, match=kind):
            as_read(tmp_path / name)
    assert "Parquet" in casmi_spec.audit(tmp_path / "parquet.csv").findings[0].message


@pytest.mark.parametrize("limit", ["WORKBOOK_BYTES", "WORKBOOK_CELLS"])
def test_a_workbook_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    write_table({"smiles": ["C"] * 5_000}, tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, limit, {"WORKBOOK_BYTES": 100_000, "WORKBOOK_CELLS": 5_000}[limit])
    assert (tmp_path / "a.xlsx").stat().st_size < 100_000
    with pytest.raises(InputError, match=r"over the limit of .* for a workbook"):
        read_table(tmp_path / "a.xlsx", Layout(("smiles",)))
