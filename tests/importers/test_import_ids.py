"""An import must not invent, swap or merge molecule ids."""

import pytest

from casmi_spec import InputError, import_candidates

MS2QUERY = "query_spectrum_nr,ms2query_model_prediction,smiles,"
SHARED = (
    "CSI:FingerIDScore\tsmiles\tionMass\talignedFeatureId\tmappingFeatureId\n"
    "-1\tCCO\t47.05\t901\t7\n-2\tCOC\t47.05\t901\t7\n-3\tCCN\t46.07\t902\t7\n-4\tCN\t32.05\t903\t8\n"
)
GALAXY = (
    "name\tadduct\tCSI:FingerIDScore\tadduct\tname\tsmiles\tionMass\tid\n"
    "peak 1\tM+H\t-1\t[M+H]+\tethanol\tCCO\t47.05\t0_unknown_\npeak 2\tM+H\t-2\t[M+H]+\tamine\tCCN\t46.07\t0_unknown_\n"
)


def ids(rows):
    return [row[0] for row in rows]


@pytest.mark.parametrize("column", ["feature_id", "id", "scans"])
def test_a_position_is_not_used_while_the_file_has_an_id(run, column):
    result, rows = run("ms2query", {"a.csv": f"{MS2QUERY}{column}\n1,0.9,CCO,2\n2,0.8,CCN,3\n3,0.7,CCC,\n"})
    assert (ids(rows), result.id_column, result.n_skipped) == (["2", "3"], column, 1)


def test_an_empty_column_gives_way_to_the_next(run):
    result, rows = run("ms2query", {"a.csv": f"{MS2QUERY}feature_id\n1,0.9,CCO,\n2,0.8,CCN,\n"})
    assert (ids(rows), result.id_column) == (["1", "2"], "query_spectrum_nr")


def test_an_earlier_output_in_the_folder_is_not_a_query(write):
    folder = write({"q1.csv": "Score,SMILES\n1.0,CCO\n"})
    results = [import_candidates("metfrag", folder, folder / name) for name in ("first.csv", "second.csv")]
    assert [(each.ids, each.id_column) for each in results] == [(["q1"], "the file's name")] * 2


@pytest.mark.parametrize(
    ("format", "content", "options", "message"),
    [
        ("sirius", SHARED, {}, "a.tsv:4: the id '7' .* alignedFeatureId is '901' and '902'"),
        ("sirius", GALAXY, {}, "'unknown' .* ionMass"),
        ("gnps", "#Scan#\tSpecMZ\tMQScore\tSmiles\n1\t47\t1\tCCO\n1\t46\t1\tCCN\n", {}, "SpecMZ"),
        ("ms2query", MS2QUERY.replace(",", "\t") + "id\n1\t1\tC\t5\n2\t1\tN\t5\n", {}, "query_spectrum_nr"),
        ("table", "feature_id\tsmiles\tscore\n1\tC\t1\n2\tN\t1\n", {}, "--id-column 'feature_id'"),
        (
            "table",
            "molecule_id\tsmiles\tscore\na_1\tC\t1\nb_1\tN\t1\n",
            {"id_pattern": ("*_{}", "{}")},
            "'a_1'",
        ),
    ],
)
def test_different_spectra_are_never_merged(write, format, content, options, message):
    with pytest.raises(InputError, match=message):
        import_candidates(format, write({"a.tsv": content}) / "a.tsv", **options)


def test_another_column_tells_them_apart(run):
    assert run("sirius", {"a.tsv": SHARED}, id_column="alignedFeatureId")[0].ids == ["901", "902", "903"]


def test_galaxys_name_is_the_query_and_the_engines_is_the_candidate(run):
    table = run("sirius", {"a.tsv": GALAXY}, id_column="name")[0].table.to_pydict()
    assert (table["molecule_id"], table["name"]) == (["peak 1", "peak 2"], ["ethanol", "amine"])


def test_merged_spectra_keep_their_own_lists(run):
    table = run("sirius", {"a.tsv": SHARED}, merge=True)[0].table.to_pydict()
    assert table["molecule_id"] == ["7", "7", "7", "8"]
    first, second, third, _ = table["spectrum_id"]
    assert first == second != third


def test_a_projects_summary_names_its_folders(run):
    candidates = "CSI:FingerIDScore\tsmiles\n-1\tCCO\n"
    files = {f"{index}_run_{index + 10}/structure_candidates.tsv": candidates for index in (1, 2)}
    files["compound_identifications.tsv"] = (
        "CSI:FingerIDScore\tsmiles\tionMass\tid\tfeatureId\n-1\tC\t47.05\t1_run_11\t11\n-1\tC\t48\t2_run_12\t12\n"
    )
    result, rows = run("sirius", files)
    assert (ids(rows), result.id_column) == (["11", "12"], "featureId")
    assert result.table["precursor_mz"].to_pylist() == [47.05, 48]


BOTH_MODES = {"pos/m.txt": "1 1 0 C\n", "neg/m.txt": "1 2 0 C\n"}


def test_a_molecule_measured_in_both_modes_keeps_both_lists(run):
    molecules = {"molecule_id": ["m", "m"], "adduct": ["M+H", "M-H"], "precursor_mz": [17.04, 15.02]}
    table = run("cfmid", BOTH_MODES, molecules=molecules)[0].table.to_pydict()
    assert (table["channel"], table["spectrum_id"]) == (["out"] * 2, ["in/neg/m.txt", "in/pos/m.txt"])


def test_a_mode_that_contradicts_the_adduct_is_refused(run):
    with pytest.raises(InputError, match="opposite charge"):
        run(
            "cfmid", BOTH_MODES, molecules={"molecule_id": ["m"], "adduct": ["M+H"], "ion_mode": ["negative"]}
        )


def test_whole_numbers_that_pandas_saved_with_a_point_are_the_same_ids(run):
    assert run("ms2query", {"a.csv": f"{MS2QUERY}feature_id\n1,0.9,CCO,17.0\n2,0.8,CCN,\n"})[0].ids == ["17"]


def test_a_row_without_a_spectrum_file_does_not_rename_the_scans(run):
    content = "#Scan#\tSpectrumFile\tMQScore\tSmiles\n1\ta.mgf\t1\tC\n\t\t1\t\n"
    assert run("gnps", {"a.tsv": content})[0].ids == ["1"]
