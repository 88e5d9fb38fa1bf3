"""Engines' files with a cell or a line that could be misread."""

import pytest

from casmi_spec import InputError
from casmi_spec.importers.inputs import read_inputs

GNPS = "#Scan#\tCompound_Name\tSmiles\tMQScore\tSpecMZ\tLibMZ\tSharedPeaks\n"


def test_an_unreadable_description_is_reported_once(run, caplog):
    rows = "1\ta\tCCO\t0.9\t47.05\t47.05\tmany\n2\tb\tCCN\t0.8\t46.06\t46.06\tN/A\n"
    result, _ = run("gnps", {"a.tsv": GNPS + rows})
    assert result.n_written == 2
    (warning,) = caplog.messages
    assert "a.tsv:2: 'many' is not a number, so matched_peaks is left empty in 1 row" in warning


def test_an_unreadable_precursor_lets_no_analogue_through(run):
    rows = "1\ta\tCCO\t0.9\t61.06 m/z\t47.05\t3\n2\tb\tCCN\t0.8\t46.06\t46.06\t3\n"
    result, written = run("gnps", {"a.tsv": GNPS + rows})
    assert [row[0] for row in written] == ["2"]
    assert "may be an analogue" in result.skipped[0].reason


def test_two_stray_quotes_never_join_rows(run):
    rows = '1\t"a\tCCO\t0.9\t47.05\t47.05\t3\n2\tb"\tCCN\t0.8\t46.06\t46.06\t3\n'
    with pytest.raises(InputError, match=r"a\.tsv:2: a cell opens with a quote"):
        run("gnps", {"a.tsv": GNPS + rows})


def test_what_cfm_id_prints_before_its_list_is_passed_over(run):
    _, rows = run("cfmid", {"q.txt": "Using Jaccard score function\nTARGET ID: q\n1 0.5 c1 CCO\n"})
    assert rows == [("q", "out", "CCO", 0.5)]


def test_a_dot_product_of_minus_one_is_no_similarity(run):
    header = "Alignment ID\tAverage Mz\tSMILES\tDot product\tReverse dot product\n"
    _, rows = run("msdial", {"a.txt": header + "0\t47.05\tCCO\t-1\t-1\n1\t46.06\tCCN\t88\t90\n"})
    assert rows == [("1", "out", "CCN", 88)]


def test_spectra_in_place_of_results_are_named(write):
    with pytest.raises(InputError, match="is a file of spectra"):
        read_inputs(write({"a.mgf": "BEGIN IONS\nEND IONS\n"}) / "a.mgf")


def test_a_point_beside_decimal_commas_may_mark_thousands(run):
    header = "molecule_id;smiles;score;prior_uses\n"
    with pytest.raises(InputError, match=r"prior_uses is '1\.200' in a file with decimal commas"):
        run("table", {"a.csv": header + "m;C;0,9;1.200\nm;N;0,5;3\n"})
    result, _ = run("table", {"a.csv": header + "m;C;0.9;1.200\nm;N;0.5;\n"})
    assert result.table["prior_uses"].to_pylist() == [1.2, None]


@pytest.mark.parametrize("column", ["spectrum_id", "compound"])
def test_a_lone_table_of_several_queries_is_not_one_molecule(run, column):
    files = {"a.csv": f"{column},smiles,score\nq1,CCO,1\nq1,COC,0\nq2,CCN,1\nq2,CNC,0\n"}
    with pytest.raises(InputError, match="--id-column"):
        run("table", files)
    assert run("table", files, id_column=column)[0].n_molecules == 2
