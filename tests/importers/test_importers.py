"""Each format on small files made up in the engine's layout."""

import gzip
import json

import pytest

from casmi_spec import InputError
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.importers.convert import import_candidates
from casmi_spec.importers.formats import FORMATS

ETHANOL = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"
SIRIUS = "rank\tCSI:FingerIDScore\tInChI\tsmiles"
MSFINDER = "File path\tFile name\t" + "".join(f"Structure rank {n}\tTotal score\tSMILES\t" for n in (1, 2, 3))
EXPECTED = [("q1", "out", "CCO", 2.5), ("q1", "out", "C#C/C=C\\C", -2.0), ("007", "out", "CCN", 3.0)]


LAYOUTS = {
    "sirius project": {
        "3_q1_/structure_candidates.tsv": f"{SIRIUS}\n1\t2.5\tx\tCCO\n2\t-2\tx\tC#C/C=C\\C\n",
        "3_q1_/formula_candidates.tsv": "rank\tscore\n1\t5\n",
        "12_007/structure_candidates.csv": "CSI:FingerID_Score\tsmiles\n3\tCCN\n",
        "compound_identifications.tsv": f"{SIRIUS}\tid\n1\t2.5\tx\tCCO\t3_q1_\n",
    },
    "sirius 5 summary": {
        "compound_identifications.tsv": f"{SIRIUS}\tid\n1\t2.5\tx\tCCO\t3_q1_\n2\t-2\tx\tC#C/C=C\\C\t3_q1_\n"
        "1\t3\tx\tCCN\t0_007_\n",
    },
    "sirius 6 summary": {
        "structure_identifications_top-5.tsv": f"{SIRIUS}\tmappingFeatureId\n1\t2.5\tx\tCCO\tq1\n"
        "2\t-2\tx\tC#C/C=C\\C\tq1\n1\t3\tx\tCCN\t007\n",
        "structure_identifications.tsv": f"{SIRIUS}\tmappingFeatureId\n1\t2.5\tx\tCCO\tq1\n",
    },
    "metfrag folder": {
        "q1.csv": f'Score,InChI,SMILES\n2.5,"{ETHANOL}",\n-2,x,C#C/C=C\\C\n',
        "007.psv.gz": gzip.compress(b"SMILES|Score\nCCN|3\n"),
        "._q1.csv": b"\0\5",
    },
    "metfrag galaxy": {
        "a.tabular": "name\tsample_name\tName\tSMILES\tScore\nx\tq1\ty\tCCO\t2.5\nx\tq1\ty\tC#C/C=C\\C\t-2\n"
        "x\t007\ty\tCCN\t3\n"
    },
    "cfmid": {
        "q1.txt": f"1 -2 a b C#C/C=C\\C\r\n\r\n1 2.5 7 {ETHANOL}\r\n",
        "007.txt": "1 3 0 CCN",
        "e.txt": "",
    },
    "msfinder batch": {
        "Structure result-2087.txt": f"{MSFINDER}\nD:\\a\tq1\tx\t2,5\tCCO\ty\t-2\tC#C/C=C\\C\t\t\t\t\n"
        "D:\\b\t007\tx\t3\tCCN\t\t\t\t\t\t\t\n",
        "Formula result-2087.txt": "File path\tFile name\n",
    },
    "msfinder one file a query": {
        f"Structure result-{name}-2087.txt": f"File path: D:\\a\nTitle: t\nRank\tTitle\tScore\tSMILES\n{rows}"
        for name, rows in {"q1": "1\tx\t2.5\tCCO\n2\ty\t-2\tC#C/C=C\\C\n", "007": "1\tx\t3\tCCN\n"}.items()
    },
    "deepmass": {
        "q1.csv": ",CanonicalSMILES,Formula Score,Consensus Score\n0,CCO,0,2.5\n1,C#C/C=C\\C,9,-2\n",
        "007.csv": ",CanonicalSMILES,DeepMass Score\n0,CCN,3\n",
        "nothing_found.csv": ",Title,CanonicalSMILES\n",
    },
    "gnps": {
        "DB_result/a.tsv": f'#Scan#\tINCHI\tMQScore\tSmiles\nq1\t"""{ETHANOL[6:]}"""\t2.5\tN/A\n'
        "q1\t \t-2\tC#C/C=C\\C\n007\tN/A\t3\tCCN\n",
        "clusters/b.tsv": "cluster\tsize\n1\t2\n",
    },
    "ms2query": {
        "r.csv": "query_spectrum_nr,ms2query_model_prediction,smiles,feature_id\n1,2.5,CCO,q1\n"
        "1,-2,C#C/C=C\\C,q1\n2,3,CCN,007\n"
    },
    "isdb": {"a.tsv": f"Id\tInChI\tScore\nq1\t{ETHANOL}\t2.5\nq1\tC#C/C=C\\C\t-2\n007\tCCN\t3\n"},
    "sirius spectral matches": {
        "spectral_matches.tsv": "similarity\treferenceSmiles\tprovidedFeatureId\n2.5\tCCO\tq1\n"
        "-2\tC#C/C=C\\C\tq1\n3\tCCN\t007\n",
        "spectral_matches_analog.tsv": "similarity\treferenceSmiles\tprovidedFeatureId\n1\tCCCC\tq1\n",
    },
    "cfmid with headings": {
        "q1.txt": "TARGET ID: 0\n1 2.5 7 CCO\n2 -2 8 C#C/C=C\\C\n",
        "007.txt": "ID: 0\n1 3 0 CCN\n$$$$$$\n",
    },
    "cfmid with several queries": {
        "all.txt": "ID: q1\n1 2.5 7 CCO\n2 -2 8 C#C/C=C\\C\n$$$$\nID: none\n$$$$\nID: 007\n1 3 0 CCN\n$$$$\n"
    },
    "tima": {
        "r.tsv": "feature_id\tcandidate_structure_smiles_no_stereo\tscore_initial\tscore_final\n"
        "q1\tCCO\t0\t2.5\nq1\tC#C/C=C\\C\t1\t-2\n007\tCCN\t0\t3\n"
    },
    "mzmine feature table": {
        "a.csv": "id,mz,compound_db_identity:smiles,spectral_db_matches:similarity_score,"
        "spectral_db_matches:smiles\nq1,47,N,2.5,CCO\nq1,47,N,-2,C#C/C=C\\C\n007,46,N,3,CCN\n"
    },
    "mzmine annotations": {
        "a.csv": "id,compound_name,score,mol_formula,smiles,method\nq1,a,2.5,,CCO,spectral_library_annotation\n"
        "q1,b,-2,,C#C/C=C\\C,spectral_library_annotation\n007,c,3,,CCN,spectral_library_annotation\n"
    },
    "msdial alignment": {
        "Height.txt": "\t\t\tClass\t1\n\t\t\tBatch ID\t1\n"
        "Alignment ID\tSMILES\tWeighted dot product\tTotal score\ts1\n"
        "q1\tCCO\t2.5\t0\t9\nq1\tC#C/C=C\\C\t-2\t1\t9\n007\tCCN\t3\t0\t9\n"
    },
    "msdial 4 peak list": {
        "s1.txt": "PeakID\tSMILES\tDot product\tReverse dot product\nq1\tCCO\t2.5\t0\n"
        "q1\tC#C/C=C\\C\t-2\t1\n007\tCCN\t3\t0\n"
    },
    "mztab": {
        "a.mzTab": "MTD\tmzTab-version\t2.0.0-M\n\nSEH\tSME_ID\tevidence_input_id\tsmiles\tinchi\t"
        f"id_confidence_measure[1]\trank\nSME\t1\tq1\tnull\t{ETHANOL}\t2.5\t1\t\n"
        "SME\t2\tq1\tC#C/C=C\\C\tnull\t-2\t2\r\nSME\t3\t007\tCCN\tnull\t3\t1\n"
    },
    "mist": {
        "r.tsv": "rank\tikey\tsmi\tdist\tname\n1\tx\tCCO\t2.5\tq1\n0\tx\tC#C/C=C\\C\t-2\tq1\n0\tx\tCCN\t3\t007\n"
    },
    "casmi": {
        "me-category2-q1.txt": f"{ETHANOL}\t2.5\ta note\nC#C/C=C\\C\t-2\n",
        "me-category2-007.txt": '\ufeff"CCN"\t3\n',
        "me-category2.txt": "The abstract.\n",
    },
    "trec": {
        "a.run": "q1 Q0 CCO 1 2.5 t\nq1\tQ0\tC#C/C=C\\C\t2\t-2\tt\n007 Q0  CCN 1 3 t\n",
        "a.qrels": "q1 0 C 1",
    },
    "table of folders": {
        "q1/r.csv": "smiles;score\nCCO;2,5\nC#C/C=C\\C;-2\n",
        "007/r.csv": "smiles,score\nCCN,3\n",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_rows(run, layout):
    result, rows = run(layout.split()[0], LAYOUTS[layout])
    assert sorted(rows) == sorted(EXPECTED)
    assert (result.n_read, result.n_written, result.n_molecules, result.skipped) == (3, 3, 2, [])


def test_every_format_is_tried_here():
    assert {layout.split()[0] for layout in LAYOUTS} | {"massspecgym"} == set(FORMATS)


def test_a_pool_says_nothing_of_its_order(run, tmp_path):
    pool = ["C" * length for length in range(1, 30)]
    _, forwards = run("massspecgym", {"p.json": json.dumps({"CC": pool})})
    _, backwards = run("massspecgym", {"p.json": json.dumps({"CC": pool[::-1]})})
    assert forwards == backwards
    assert [row[2] for row in forwards] not in (pool, pool[::-1])
    assert set(read_candidates(tmp_path / "out.csv", CASMI26).score) == {0}


def test_de_novo_lists_are_a_channel_of_their_own(run):
    content = f"{SIRIUS}\tmappingFeatureId\n1\t-5\tx\tCCO\t15\n"
    files = {f"{prefix}structure_identifications.tsv": content for prefix in ("", "denovo_")}
    assert run("sirius", files, channel="sirius")[0].channels == {"sirius": 1, "sirius_denovo": 1}


def test_scans_of_different_spectrum_files_are_different_queries(run):
    _, rows = run("gnps", {"a.tsv": "#Scan#\tSpectrumFile\tMQScore\tSmiles\n1\ta\t1\tC\n1\tb\t1\tN\n"})
    assert [row[0] for row in rows] == ["a:1", "b:1"]


BOTH_MODES = {
    f"{mode}/results{n}.txt": f"1 {score} 0 CCO\n"
    for mode, score in (("pos", 1), ("neg", 2))
    for n in (1, 2, 3)
}


def test_ion_modes_are_never_mixed(run, caplog):
    assert run("cfmid", BOTH_MODES)[0].channels == {"out_neg": 3, "out_pos": 3}
    assert "--molecules" in caplog.text


def test_modes_that_share_no_query_are_one_channel(run):
    assert run("cfmid", {"pos/a.txt": "1 1 0 C", "neg/b.txt": "1 1 0 C"})[0].channels == {"out": 2}


def test_molecules_choose_the_ion_mode(run):
    molecules = {"molecule_id": ["m1", "m2"], "Ion mode": ["Positive", None], "adduct": [None, "[M-H]-"]}
    result, rows = run("cfmid", BOTH_MODES, molecules=molecules, id_pattern=("results{}", "m{}"))
    assert rows == [("m1", "out", "CCO", 1), ("m2", "out", "CCO", 2)]
    assert [each.n_rows for each in result.skipped] == [2, 2]


def test_skipped_rows_are_counted_and_placed(run):
    content = (
        "molecule_id,smiles,score\nm,C,1\n\n,C,1\nm,N/A,1\nm,InChI=1S/x,1\nm,C,\nm,C,NaN\nm,C,-Infinity\n"
    )
    result, rows = run("table", {"0.csv": "molecule_id,smiles,score\nn,N,2\n", "a.csv": content})
    assert len(rows) == 2
    assert [(each.n_rows, each.first.rpartition("a.csv")[2]) for each in result.skipped] == [
        (1, ":4"),
        (2, ":5"),
        (3, ":7"),
    ]
    assert (result.n_read, result.n_skipped) == (8, 6)


def test_an_empty_field_between_tabs_is_a_skipped_row(run):
    assert run("casmi", {"a.txt": "C\t1\nN\t\n\t2\n"})[0].n_skipped == 2


def test_named_columns_win_over_the_usual_ones(run, tmp_path):
    files = {"a.csv": "molecule_id,query,smiles,hit,score,place\nx,q_1_a,N,C,9,2\nx,q_1_a,N,O,8,1\n"}
    options = {"id_column": "Query", "smiles_column": "hit", "id_pattern": ("*_{}_a", "m{}")}
    _, rows = run("table", files, rank_column="place", **options)
    assert rows == [("m1", "out", "O", 1), ("m1", "out", "C", 2)]
    assert read_candidates(tmp_path / "out.csv", CASMI26).rank_only == {"out"}


TWO_RUNS = {f"{run}/{query}.txt": "1 1 0 C\n" for run in "ab" for query in "xy"}


def test_merge_accepts_several_files_a_molecule(run, tmp_path):
    assert run("cfmid", TWO_RUNS, merge=True)[0].n_written == 4
    spectra = read_candidates(tmp_path / "out.csv", CASMI26).spectrum.distinct()
    assert spectra == ["in/a/x.txt", "in/b/x.txt", "in/a/y.txt", "in/b/y.txt"]


@pytest.mark.parametrize(
    ("format", "files", "options", "message"),
    [
        ("cfmid", TWO_RUNS, {}, "x.txt both hold 'x'"),
        ("cfmid", {"a.txt": "1 1 0 C\n\n2 C\n"}, {}, "a.txt:3: '2 C' is not rank, score, candidate, smiles"),
        ("cfmid", {"a.txt": "1 1 0 C\n2 high 0 C\n"}, {}, "a.txt:2: score is 'high'"),
        ("cfmid", {"a.txt": ""}, {}, "no file lists a candidate"),
        ("cfmid", {"a.txt": "1 nan 0 C"}, {}, "every row was skipped"),
        ("cfmid", {"a.txt": "1 1 0 C".encode("utf-16")}, {}, "not UTF-8"),
        ("cfmid", BOTH_MODES, {"molecules": {"molecule_id": ["m1"]}}, "'results1'.*'m1'.*--id-pattern"),
        ("cfmid", BOTH_MODES, {"molecules": {"molecule_id": ["results1"]}}, "no ion mode for 'results1'"),
        ("cfmid", BOTH_MODES, {"id_pattern": ("query_{}", "{}")}, "does not fit"),
        ("cfmid", BOTH_MODES, {"id_pattern": ("results{}", "m")}, "as many"),
        ("cfmid", BOTH_MODES, {"score_column": "x"}, "are fixed"),
        ("sirius", {"project.sirius": "x"}, {}, "write-summaries"),
        ("table", {"a.csv": "smiles,value\nC,1\n"}, {}, "no column 'score'.*--score-column"),
        ("table", {"a.csv": "smiles,score\nC,1\n"}, {"id_column": "query"}, "no column 'query'"),
        ("massspecgym", {"a.json": '{"C": "CC"}'}, {}, "something else than pools"),
        ("massspecgym", {"a.json": '{"C":\n ['}, {}, "a.json:2: is not JSON"),
        ("metfrog", {}, {}, "did you mean 'metfrag'"),
    ],
)
def test_bad_input_is_named(run, tmp_path, format, files, options, message):
    with pytest.raises(InputError, match=message):
        run(format, files, **options)
    assert not (tmp_path / "out.csv").exists()


def test_the_output_never_replaces_a_file_of_the_folder(cli, tmp_path):
    (source := tmp_path / "q1.csv").write_text("SMILES,Score\nC,1\n")
    ran = cli("import", "metfrag", tmp_path, "-o", source)
    assert (ran.status, source.read_text()) == (2, "SMILES,Score\nC,1\n")


def test_the_command_says_what_it_read_and_skipped(cli, tmp_path):
    (tmp_path / "query_9.csv").write_text("SMILES,Score\nC,1\nN,\n")
    arguments = "import", "metfrag", tmp_path / "query_*.csv", "-o", tmp_path / "metfrag.parquet"
    shown = cli(*arguments, "--id-pattern", "query_{}", "challenge_{}").stdout
    assert all(text in shown for text in ("Read 2 rows", "skipped 1", "score is empty", "'challenge_9'"))
    assert cli(*arguments, "--json").json["channels"] == {"metfrag": 1}


@pytest.mark.parametrize(
    ("folder", "read", "written", "molecules"),
    [
        ("sirius6", 2617, 2617, 15),
        ("metfrag", 12, 12, 6),
        ("gnps", 18, 16, 16),
        ("ms2query", 6, 6, 6),
        ("mist", 4, 4, 1),
        ("mztab_m", 3, 3, 3),
        ("massspecgym", 712, 712, 5),
        ("trec", 1927, 1927, 2),
    ],
)
def test_real_files(real_data, tmp_path, folder, read, written, molecules):
    result = import_candidates(
        folder.rstrip("6"), real_data / "native_formats" / folder, tmp_path / "out.csv"
    )
    assert (result.n_read, result.n_written, result.n_molecules) == (read, written, molecules)
