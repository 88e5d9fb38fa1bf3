"""Roles, scales, priors and descriptions, and the rows that must not become candidates."""

import pytest

from casmi_spec import InputError, import_candidates
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.data.declarations import Declaration
from casmi_spec.importers.databases import databases_in
from tests.importers.test_importers import ETHANOL, LAYOUTS

GNPS = "#Scan#\tMQScore\tSmiles\tINCHI\tAdduct\tLibMZ\tSpecMZ\tCompound_Name\n"
SIRIUS = "CSI:FingerIDScore\tname\tsmiles\tmappingFeatureId\n"


def declared(result):
    return read_candidates(result.table, CASMI26).declarations


@pytest.mark.parametrize(
    ("layout", "declaration"),
    [
        ("gnps", Declaration("library", False, 1)),
        ("sirius 6 summary", Declaration("database", False)),
        ("sirius spectral matches", Declaration("library", False, 1)),
        ("isdb", Declaration("database", False, 1)),
        ("mist", Declaration("database", True)),
        ("msdial alignment", Declaration("library", False, 1)),
        ("msdial 4 peak list", Declaration("library", False, 100)),
        ("mztab", Declaration(None, False)),
    ],
)
def test_the_table_declares_what_the_importer_knows(run, layout, declaration):
    assert declared(run(layout.split()[0], LAYOUTS[layout])[0]) == {"out": declaration}


def test_a_de_novo_list_is_an_expansion_whatever_its_name(run):
    result, _ = run(
        "sirius", {"a.tsv": "CSI:FingerIDScore\tModelScore\tsmiles\tmappingFeatureId\n-1\t-2\tC\t1\n"}
    )
    assert result.roles == {"out": "expansion"}


def test_one_sirius_run_gives_a_channel_for_each_list(run):
    files = LAYOUTS["sirius 6 summary"] | LAYOUTS["sirius spectral matches"]
    assert run("sirius", files)[0].roles == {"out": "database", "out_library": "library"}


def test_another_score_column_has_no_declared_direction_or_scale(run):
    result, _ = run("gnps", {"a.tsv": GNPS + "1\t0.9\tCCO\t\t\t47\t47\tx\n"}, score_column="LibMZ")
    assert declared(result) == {"out": Declaration("library")}


@pytest.mark.parametrize(
    ("measures", "scores", "lower_is_better"),
    [
        ((0.1, 0.2, 0.3), [0.1, 0.2, 0.3], True),
        ((0.2, 0.9, 0.1), [1, 2, 3], True),
        ((3, 2, 1), [3, 2, 1], False),
    ],
)
def test_mztab_follows_its_own_ranks(run, measures, scores, lower_is_better):
    lines = [f"SME\tq\t{'C' * rank}\t{value}\t{rank}\n" for rank, value in enumerate(measures, start=1)]
    header = "SEH\tevidence_input_id\tsmiles\tid_confidence_measure[1]\trank\n"
    result, rows = run("mztab", {"a.mztab": header + "".join(lines) + "SME\tr\tnull\t\t1\n"})
    assert [row[2:] for row in rows] == list(zip(["C", "CC", "CCC"], scores, strict=True))
    assert declared(result)["out"].lower_is_better is lower_is_better


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (
            "PubChem:(7050 1);Natural Products:(UNPD1);PubMed;Training Set;additional;database",
            "pubchem;pubmed;unpd",
        ),
        ("PUBCHEM:(7);PUBMED:(null);GNPS:(CCMSLIB1);MassBank;METACYC:(A)", "metacyc;pubchem;pubmed"),
        (
            "CHEBI:3;;BloodExp:CID1;;HMDB0251453;;C18739;;NIST:CASNone;;GNPS:46",
            "bloodexposome;chebi;hmdb;kegg",
        ),
        ("Database ID=36,UNPD=UNPD1;UNPD5,BLEXP=BLEXPDB1,ChEBI=CHEBI:3,MoNA=1", "bloodexposome;chebi;unpd"),
        ("NIST:CASNone", ""),
    ],
)
def test_databases_are_spelled_alike_and_spectral_libraries_are_none(links, expected):
    assert databases_in(links) == expected


@pytest.mark.parametrize(
    ("links", "ids"),
    [
        ("database;PubChem:(7 1);PubMed;Training Set;PubChem class - drug", "PubChem:(7 1)"),
        ("PUBMED:(null);GNPS:(CCMSLIB1);KEGG Mine;additional;METACYC:(A)", "GNPS:(CCMSLIB1);METACYC:(A)"),
        ("CHEBI:3;;HMDB0251453;;NIST:CASNone;;PMN:MALTOSE", "CHEBI:3;HMDB0251453;PMN:MALTOSE"),
        ("PlantCyc=MALTOSE;LACTOSE;SUCROSE,UNPD=UNPD1", "PlantCyc=MALTOSE;LACTOSE;SUCROSE,UNPD=UNPD1"),
        ("PubMed;additional", ""),
    ],
)
def test_a_flag_is_no_database_id(run, links, ids):
    content = f"CSI:FingerIDScore\tsmiles\tmappingFeatureId\tlinks\n-1\tC\t1\t{links}\n-2\tN\t1\tA:(1)\n"
    assert run("sirius", {"a.tsv": content})[0].table["database_ids"].to_pylist() == [ids, "A:(1)"]


def test_only_the_full_results_of_a_tima_folder_are_read(run):
    header = "feature_id\tcandidate_structure_smiles_no_stereo\tscore_final\n"
    files = {
        "a_results.tsv": header + "1\tC\t0.9\n1\tN\t0.2\n2\t\t\n",
        "a_results_filtered.tsv": header + "1\tC\t0.9\n",
        "a_results_mini.tsv": "feature_id\tsmiles_no_stereo\tscore\n1\tC\t0.9\n",
    }
    assert run("tima", files)[1] == [("1", "out", "C", 0.9), ("1", "out", "N", 0.2)]


def test_an_absent_count_is_not_zero(run):
    table = run("metfrag", {"q.csv": "Score,SMILES,PubMed_Count\n3,C,12\n2,N,0\n1,O,NA\n"})[0].table
    assert table["prior_pubmed"].to_pylist() == [12, 0, None]


def test_a_number_is_no_name(run):
    table = run("sirius", {"structure_identifications.tsv": SIRIUS + "-1\t359488\tC\t7\n-2\t2,4-D\tN\t7\n"})[
        0
    ].table
    assert table["name"].to_pylist() == ["", "2,4-D"]


def test_analogues_are_counted_and_never_become_candidates(run):
    hits = [
        "match\t0.9\tCCO\t\tM+H\t47.049\t47.050\tethanol",
        "rounded\t0.9\tCCO\t\tM+H\t47.0\t47.049\tethanol",
        "near\t0.9\tCCO\t\tM+H\t47.049\t47.013\tethanol",
        "far\t0.9\tCCO\t\tM+H\t47.049\t61.065\tethanol",
    ]
    files = {"a.tsv": GNPS + "\n".join(hits)}
    result, rows = run("gnps", files)
    assert ([row[0] for row in rows], result.n_analogues) == (["match", "rounded"], 2)
    assert result.ids == ["far", "match", "near", "rounded"]
    assert result.table["mass_error_ppm"][0].as_py() == pytest.approx(21.25)
    assert run("gnps", files, mass_tolerance=0.5)[0].n_analogues == 1


def test_a_file_of_analogues_alone_says_so(run):
    with pytest.raises(InputError, match=r"analogue.*--mass-tolerance"):
        run("gnps", {"a.tsv": GNPS + "1\t0.9\tCCO\t\tM+H\t47.049\t61.065\tx\n"})


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("msdial", "Peak ID\tName\tSMILES\tWeighted dot product\n1\tx\tC\t0.9\n2\tno MS2: y\tN\t-1\n"),
        (
            "mzmine",
            "id,score,smiles,method\n1,0.9,C,spectral_library_annotation\n2,1,N,compound_db_identity\n",
        ),
    ],
)
def test_a_match_by_mass_alone_is_no_library_hit(write, format, content):
    result = import_candidates(format, write({"a.txt": content}) / "a.txt")
    assert (result.table["smiles"].to_pylist(), result.skipped[0].n_rows) == (["C"], 1)
    assert "mass alone" in result.skipped[0].reason


def test_a_librarys_broken_smiles_gives_way_to_its_inchi(run):
    _, rows = run("gnps", {"a.tsv": GNPS + f'1\t0.9\tC1CO\t"""{ETHANOL[6:]}"""\t\t47\t47\tx\n'})
    assert rows == [("1", "out", "CCO", 0.9)]


def test_a_stray_quote_swallows_no_rows(run):
    content = SIRIUS + '-1\t"a\tC\t1\n-2\tb\tN\t1\n-3\t2"-O-c\tO\t2\n-4\t"d,""e"""\t"S"\t"2"\n'
    result, rows = run("sirius", {"a.tsv": content})
    assert [row[2:] for row in rows] == [("C", -1), ("N", -2), ("O", -3), ("S", -4)]
    assert result.table["name"].to_pylist() == ['"a', "b", '2"-O-c', 'd,"e"']


def test_an_engines_comma_marks_decimals(run):
    _, rows = run("sirius", {"a.tsv": SIRIUS + "-301,609\ta\tC\t1\n-325,215\tb\tN\t2\n"})
    assert [row[3] for row in rows] == [-301.609, -325.215]


def test_a_wide_table_gives_a_channel_for_each_column_named(run):
    files = {"a.csv": "molecule_id,smiles,a_score,b,is_correct\nm,C,1,,1\nm,N,2,3,0\n"}
    _, rows = run("table", files, score_column=["a_score", "b"])
    assert rows == [("m", "a", "N", 2), ("m", "a", "C", 1), ("m", "b", "N", 3)]


@pytest.mark.parametrize(("column", "options"), [("engine", {}), ("who", {"channel_column": "who"})])
def test_engines_are_not_flattened(run, column, options):
    files = {"a.csv": f"molecule_id,smiles,score,{column}\nm,C,1,a\nm,C,2,b\n"}
    assert run("table", files, **options)[0].channels == {"a": 1, "b": 1}


def test_the_command_declares_what_the_user_says(cli, write, tmp_path):
    source = write({"a.csv": "molecule_id,smiles,d,prior_uses,name\nm,C,9,4,x\nm,N,2,,y\n"}) / "a.csv"
    options = "--score-column", "d", "--role", "library", "--lower-is-better", "--score-scale", "100"
    ran = cli("import", "table", source, *options, "-o", tmp_path / "b.csv", "--json")
    read = read_candidates(tmp_path / "b.csv", CASMI26)
    assert read.declarations == {"b": Declaration("library", True, 100)}
    assert (ran.json["priors"], read.smiles.objects().tolist()) == (["prior_uses"], ["N", "C"])


def test_an_imported_table_passes_through_unchanged(run, tmp_path):
    first, _ = run("gnps", {"a.tsv": GNPS + "1\t0.9\tCCO\t\tM+H\t47.049\t47.050\tethanol\n"})
    assert import_candidates("table", tmp_path / "out.csv").table.equals(first.table)


@pytest.mark.parametrize(
    ("file", "format", "options", "ids", "n_analogues"),
    [
        ("faults/ms2query_id_column.csv", "ms2query", {}, ["132"], 4),
        ("faults/sirius_stray_quote.tsv", "sirius", {}, ["15", "15", "86", "86"], 0),
        ("faults/cfmid_precomputed.txt", "cfmid", {}, ["cfmid_precomputed"] * 3, 0),
        ("faults/gnps_bad_smiles_good_inchi.tsv", "gnps", {"mass_tolerance": 5}, ["24706"], 0),
    ],
)
def test_real_files_that_were_once_misread(real_data, file, format, options, ids, n_analogues):
    result = import_candidates(format, real_data / file, **options)
    assert (result.table["molecule_id"].to_pylist(), result.n_analogues) == (ids, n_analogues)


def test_a_column_that_may_name_engines_has_to_be_settled(run):
    files = {"a.csv": "molecule_id,smiles,score,who\nm,C,1,a\nm,C,2,b\nn,C,1,a\nn,N,2,b\n"}
    with pytest.raises(InputError, match="--channel-column who"):
        run("table", files)
    assert run("table", files, channel="mine")[0].channels == {"mine": 4}


def test_a_count_with_a_comma_is_not_read_as_a_fraction(run):
    with pytest.raises(InputError, match=r"a.csv:2: prior_uses is '1,200'"):
        run("table", {"a.csv": 'molecule_id,smiles,score,Prior Uses\nm,C,1,"1,200"\n'})
