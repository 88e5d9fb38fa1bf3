"""Inputs that are known by their own columns, or named as FORMAT:PATH."""

import shutil

import pytest

from casmi_spec import InputError, import_candidates
from casmi_spec.importers.inputs import read_inputs
from tests.importers.test_importers import LAYOUTS

KNOWN = [
    *("sirius project", "sirius 5 summary", "sirius 6 summary", "sirius spectral matches", "msfinder batch"),
    *("deepmass", "gnps", "ms2query", "isdb", "tima", "mist", "mztab"),
    *("mzmine feature table", "mzmine annotations", "msdial alignment", "msdial 4 peak list"),
]
CANDIDATES = "molecule_id,smiles,score\nm,C,1\n"


@pytest.mark.parametrize("layout", KNOWN)
def test_a_folder_and_its_zip_are_known_by_their_columns(write, tmp_path, layout):
    folder = write(LAYOUTS[layout])
    archive = shutil.make_archive(tmp_path / "results", "zip", folder)
    (plain,), (zipped,) = read_inputs(folder), read_inputs(archive)
    assert plain.format == plain.name == zipped.format == layout.split()[0]
    assert (plain.imported.ids, len(plain.table)) == (["007", "q1"], 3)
    assert zipped.table.equals(plain.table)
    assert zipped.paths == [tmp_path / "results.zip"]


def test_a_row_in_a_zip_is_placed_in_the_zip(write, tmp_path):
    archive = shutil.make_archive(tmp_path / "z", "zip", write({"q.csv": "SMILES,Score\nC,1\nN,\n"}))
    assert import_candidates("metfrag", archive).skipped[0].first == f"{tmp_path / 'z.zip' / 'q.csv'}:3"


def test_the_mztab_that_sirius_leaves_in_its_project_is_no_rival(write):
    folder = write(LAYOUTS["sirius project"] | {"report.mztab": LAYOUTS["mztab"]["a.mzTab"]})
    assert [each.format for each in read_inputs([folder, folder / "report.mztab"])] == ["sirius", "mztab"]


def test_a_format_can_be_named(write):
    (found,) = read_inputs(f"CFM-ID:{write(LAYOUTS['cfmid'])}")
    assert (found.format, found.id_column) == ("cfmid", "the file's name")


def test_candidates_tables_pass_through_under_their_own_names(write):
    folder = write({"a.csv": CANDIDATES, "b.csv": CANDIDATES})
    found = read_inputs([folder / "*.csv", {"molecule_id": ["m"], "smiles": ["C"], "score": [1]}])
    assert [each.name for each in found] == ["a", "b", "candidates"]
    assert found[0].table == folder / "a.csv"


def test_two_inputs_of_one_format_are_named_after_their_files(write):
    hits = LAYOUTS["gnps"]["DB_result/a.tsv"]
    folder = write({"exact.tsv": hits, "wide.tsv": hits})
    assert [each.name for each in read_inputs(sorted(folder.iterdir()))] == ["exact", "wide"]
    assert [each.name for each in read_inputs({"mine": folder / "wide.tsv"})] == ["mine"]


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        (LAYOUTS["isdb"] | LAYOUTS["mist"], "{}", r"fits the formats isdb \(a.tsv\) and mist"),
        ({"a.csv": "molecule_id,#Scan#,MQScore,Smiles\nm,1,1,C\n"}, "{}/a.csv", "candidates .* and gnps"),
        (LAYOUTS["cfmid"], "{}", "write FORMAT:"),
        (LAYOUTS["isdb"], "isbd:{}", "did you mean 'isdb'"),
        (LAYOUTS["isdb"], r"C:\results\a.tsv", "no such file"),
        (LAYOUTS["isdb"], r"gnps:C:\results\a.tsv", r"^C:\\results.*no such file"),
        ({"a.csv": CANDIDATES.encode("utf-16")}, "{}/a.csv", "not UTF-8"),
    ],
)
def test_what_is_unknown_or_ambiguous_is_refused(write, files, source, message):
    with pytest.raises(InputError, match=message):
        read_inputs(source.format(write(files)))
