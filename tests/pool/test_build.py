import csv
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from rdkit import Chem
from rdkit.Chem.Descriptors import ExactMolWt

import casmi_spec
from casmi_spec import InputError, pool
from casmi_spec.core import limits
from tests.helpers import EXAMPLE, keyed, table

PYRIDONE, PYRIDINOL, OTHER_PYRIDINOL = "O=c1cccc[nH]1", "Oc1ccccn1", "Oc1cccnc1"


def test_pools_are_what_a_search_of_every_pair_finds(out, written):
    structures = set(pa.csv.read_csv(EXAMPLE / "candidates.csv")["smiles"].to_pylist())
    mass = {text: ExactMolWt(Chem.MolFromSmiles(text)) for text in structures}
    shift = {"[M+H]+": 1.00727645, "[M-H]-": -1.00727645, "[M+Na]+": 22.98922070, "[M+NH4]+": 18.03382555}
    molecules = [
        row for row in pa.csv.read_csv(EXAMPLE / "molecules.csv").to_pylist() if row["adduct"] in shift
    ][::4]
    expected = {
        (row["molecule_id"], casmi_spec.key(text))
        for row in molecules
        for text in structures
        if abs(mass[text] + shift[row["adduct"]] - row["precursor_mz"]) <= 2e-6 * row["precursor_mz"]
    }
    result = pool.build(EXAMPLE / "candidates.csv", pa.Table.from_pylist(molecules), out, ppm=2, floor_mda=0)
    assert sorted((name, casmi_spec.key(text)) for name, text in written("molecule_id", "smiles")) == sorted(
        expected
    )
    assert 0 < result.size.n_empty < len(molecules)
    assert result.size.total == len(expected)


@pytest.mark.parametrize(
    ("error", "floor_mda", "size"), [(9.9, 0, 1), (-9.9, 0, 1), (10.1, 0, 0), (-10.1, 0, 0), (20, 2, 1)]
)
def test_the_edges_of_the_window(queries, out, error, floor_mda, size):
    result = pool.build({"smiles": [PYRIDONE]}, queries(m=(PYRIDONE, error)), out, floor_mda=floor_mda)
    assert result.size.total == len(pq.read_table(out)) == size


def test_dimers_and_double_charges(out, written):
    molecules = table(
        "molecule_id,precursor_mz,adduct",
        ("a", 213.0634, "[2M+Na]+"),
        ("b", 48.5258, "[M+2H]2+"),
        ("c", 213.0634, "[M+Na]+"),
    )
    pool.build({"smiles": [PYRIDONE]}, molecules, out)
    assert written("molecule_id") == [("a",), ("b",)]


def test_tautomers_are_one_candidate_with_both_sources(queries, out, written):
    sources = {"b": {"smiles": [PYRIDINOL, OTHER_PYRIDINOL, "CCO"]}, "a": {"smiles": [PYRIDONE, PYRIDONE]}}
    result = pool.build(sources, queries(m=PYRIDONE), out)
    assert written("smiles", "source", "score") == [(PYRIDONE, "a+b", 0), (OTHER_PYRIDINOL, "b", 0)]
    assert result.sources == {"a": 1, "b": 2}


@pytest.mark.parametrize("stamped", [False, True])
def test_a_mask_hides_tautomer_twins(queries, out, written, tmp_path, stamped):
    structures = pa.table({"smiles": [PYRIDINOL, OTHER_PYRIDINOL]})
    if stamped:
        structures = casmi_spec.keys(structures, tmp_path / "keyed.parquet").output
    result = pool.build(structures, queries(m=PYRIDONE), out, mask={"smiles": [f"CCO,{PYRIDONE}"]})
    assert (written("smiles"), result.n_masked) == ([(OTHER_PYRIDINOL,)], 1)


def test_only_stamped_keys_are_trusted(queries, out):
    structures = pa.table({"smiles": [PYRIDONE, PYRIDINOL]})
    assert pool.build(structures.append_column("key", [["x", "y"]]), queries(m=PYRIDONE), out).size.total == 1
    assert pool.build(keyed(structures), queries(m=PYRIDONE), out).size.total == 2
    assert casmi_spec.load_dataset(out).pool.key is not None


def test_the_order_of_rows_and_tables_leaves_no_trace(tmp_path):
    structures, molecules = (pa.csv.read_csv(EXAMPLE / f"{name}.csv") for name in ("candidates", "molecules"))
    shuffled = structures.take(np.random.default_rng(0).permutation(len(structures)))
    pool.build({"a": structures, "b": EXAMPLE / "truth.csv"}, molecules, tmp_path / "1.csv")
    pool.build({"b": EXAMPLE / "truth.csv", "a": shuffled}, molecules[::-1], tmp_path / "2.csv")
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "2.csv").read_bytes()


def test_evaluate_reads_the_output_and_finds_no_skill(cli, workdir):
    data = "--structures", "candidates.csv", "truth.csv", "--molecules", "molecules.csv"
    assert cli("pool", "build", *data, "-o", "pool.csv").status == 0
    swept = cli("pool", "sweep", *data, "--truth", "truth.csv", "--ppm", "10", "--json").json["points"][-1]
    evaluation = casmi_spec.evaluate(policy="v1", candidates="pool.csv", truth="truth.csv")
    assert evaluation.c == swept["coverage"] == 1
    assert evaluation.mrr == pytest.approx(swept["no_skill_mrr"], abs=0.06)
    rows = list(csv.DictReader(Path("pool.csv").read_text().splitlines()))
    assert len(rows) == swept["size"]["total"]


def test_unreadable_rows_are_left_out_with_their_line(cli, workdir):
    Path("s.csv").write_text("smiles\nCCO\nC(\n")
    ran = cli("pool", "build", "--structures", "s.csv", "--molecules", "molecules.csv", "-o", "pool.csv")
    assert ran.status == 0
    assert "s.csv:3 ('C(')" in ran.stderr
    assert "No structure is in any window" in ran.stdout


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("name\nx\n", ["--structures", "bad.csv"], "bad.csv:1: no column 'smiles'"),
        ("smiles\nnonsense\n", ["--structures", "bad.csv"], "bad.csv: no row has a readable structure"),
        ("smiles\n", ["--structures", "bad.csv"], "bad.csv: no row has a readable structure"),
        ("molecule_id\nm\n", ["--molecules", "bad.csv"], "bad.csv: masses need precursor_mz and adduct"),
        (
            "molecule_id,precursor_mz,adduct\nm,,[M+H]+\n",
            ["--molecules", "bad.csv"],
            "no positive precursor_mz",
        ),
        ("molecule_id,precursor_mz,adduct\nm,100,\n", ["--molecules", "bad.csv"], "it has no adduct"),
        ("molecule_id,precursor_mz,adduct\nm,100,M+X\n", ["--molecules", "bad.csv"], "is not an adduct"),
        ("molecule_id\nnobody\n", ["--ids", "bad.csv"], "has no row for 1 molecule: 'nobody'"),
        ("smiles\nCCO\nC(\n", ["--mask", "bad.csv"], "bad.csv:3: 'C(' has no key"),
        ("", ["--ppm", "nan"], "as numbers from 0"),
        ("", ["--channel", " "], "name is empty"),
        ("", ["-o", "truth.csv"], "is also an input"),
    ],
)
def test_bad_input(cli, workdir, content, arguments, message):
    Path("bad.csv").write_text(content)
    ran = cli(
        "pool",
        "build",
        "--structures",
        "truth.csv",
        *([] if "--molecules" in arguments else ["--molecules", "molecules.csv"]),
        "-o",
        "pool.csv",
        *arguments,
    )
    assert (ran.status, Path("pool.csv").exists()) == (2, False)
    assert message in ran.stderr


def test_a_pool_past_the_limit_is_refused(monkeypatch, out):
    monkeypatch.setattr(limits, "POOL_ROWS", 200)
    with pytest.raises(InputError, match="limit of 200 rows"):
        pool.build(EXAMPLE / "truth.csv", EXAMPLE / "molecules.csv", out)


def test_a_molecule_may_have_several_adducts_and_an_unknown_one_costs_only_its_own_pool():
    spectra = table(
        "spectrum_id,molecule_id,precursor_mz,adduct",
        ("1", "a", 96.0444, "[M+H]+"),
        ("2", "a", 94.0298, "[M-H]-"),
        ("3", "a", 96.0444, "[M+H]+"),
        ("4", "b", 96.0444, "unknown"),
        ("5", "c", 96.0444, "unknown"),
        ("6", "c", 154.0510, "[M+Ac-H]-"),
    )
    result = pool.build({"smiles": [PYRIDONE, "CCO"]}, spectra)
    rows = result.to_arrow().select(["molecule_id", "smiles", "role"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [("a", PYRIDONE, "database"), ("c", PYRIDONE, "database")]
    assert (list(result.without_window), result.size.n_empty, result.output) == (["b"], 1, None)


def test_a_mask_hides_the_parent_of_a_salt(queries):
    result = pool.build(
        {"smiles": [PYRIDINOL, OTHER_PYRIDINOL]}, queries(m=PYRIDONE), mask={"smiles": [f"{PYRIDONE}.Cl"]}
    )
    assert result.to_arrow()["smiles"].to_pylist() == [OTHER_PYRIDINOL]


@pytest.mark.parametrize("command", [["build"], ["expand"], ["expand", "--truth", "truth.csv"]])
def test_an_empty_rescue_list_gives_no_candidates(cli, workdir, command):
    Path("rescue.csv").write_text("molecule_id\n")
    data = "--structures", "truth.csv", "--molecules", "molecules.csv", "--ids", "rescue.csv"
    assert cli("pool", *command, *data, "-o", "none.csv").status == 0
    assert [line[:26] for line in Path("none.csv").read_text().splitlines()] == ["molecule_id,channel,smiles"]
