from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec.baselines import channels
from casmi_spec.baselines.measurements import layout_with
from casmi_spec.compute import workers
from casmi_spec.data.spectra import read_spectra_table
from tests.helpers import EXAMPLE

BENZOATE = "BEGIN IONS\n{}\n105.0335 100\nEND IONS\n"
POOL = {"smiles": ["CCOC(=O)c1ccccc1"]}


@pytest.fixture(scope="module")
def whole(simulated):
    return casmi_spec.baseline(**simulated, expand=True).to_arrow()


def test_each_channel_declares_its_role_and_scale(whole):
    declared = {(row["channel"], row["role"], row["score_scale"]) for row in whole.to_pylist()}
    assert declared == {
        ("library", "library", 1),
        ("neighbours", "database", None),
        ("fragments", "database", 1),
        ("analog", "expansion", None),
        ("analog_fragments", "expansion", 1),
    }


def test_neither_format_nor_row_order_nor_workers_change_a_result(simulated, whole, monkeypatch):
    def shuffled(name, column):
        table = read_spectra_table(simulated[name], layout_with(column)).data
        return table.take(np.random.default_rng(0).permutation(len(table)))

    tables = {"spectra": shuffled("spectra", "molecule_id"), "library": shuffled("library", "smiles")}
    monkeypatch.setattr(workers, "_WORTH_WORKERS_SECONDS", 0)
    with casmi_spec.settings(jobs=2):
        assert casmi_spec.baseline(**simulated | tables, expand=True).to_arrow().equals(whole)


def test_answers_in_the_headers_are_no_evidence(simulated, whole, tmp_path):
    answers = (
        "BEGIN IONS\nSMILES=CCO\nFORMULA=C2H6O\nINCHIKEY=LFQSCWFLJHTTHZ\nPARENT_MASS=46.04\nNAME=ethanol"
    )
    (tmp_path / "told.mgf").write_text(simulated["spectra"].read_text().replace("BEGIN IONS", answers))
    assert (
        casmi_spec.baseline(**simulated | {"spectra": tmp_path / "told.mgf"}, expand=True)
        .to_arrow()
        .equals(whole)
    )


def test_ids_limit_the_expansion_alone(simulated, whole):
    expansion = pc.field("role") == "expansion"
    rescued = whole.filter(expansion)["molecule_id"][0].as_py()
    limited = casmi_spec.baseline(**simulated, expand=True, ids=[rescued]).to_arrow()
    assert limited.equals(whole.filter(~expansion | (pc.field("molecule_id") == rescued)))
    assert casmi_spec.baseline(**simulated, expand=True, ids=[]).to_arrow().equals(whole.filter(~expansion))
    with pytest.raises(casmi_spec.InputError, match="no spectrum of 'm_1'"):
        casmi_spec.baseline(**simulated, expand=True, ids=["m_1"])


def test_windows_and_analogues_are_those_of_pool(simulated, monkeypatch):
    def listed(table):
        return set(zip(table["molecule_id"].to_pylist(), table["smiles"].to_pylist(), strict=True))

    for limit in ("_ANALOGUES_MADE", "_ANALOGUES_KEPT"):
        monkeypatch.setattr(channels, limit, 10_000)
    ids, pool = ["m_005", "m_009", "m_017"], (simulated["structures"], EXAMPLE / "molecules.csv")
    with casmi_spec.settings(jobs=1):
        ours = casmi_spec.baseline(**simulated, expand=True, ids=ids).to_arrow()
    ours = ours.filter(pc.field("molecule_id").isin(ids))
    for channel, theirs in (("fragments", casmi_spec.pool.build), ("analog", casmi_spec.pool.expand)):
        assert (
            listed(ours.filter(pc.field("channel") == channel))
            == listed(theirs(*pool, ids=ids).to_arrow())
            != set()
        )


def test_an_engines_lists_are_scored_as_a_pool_would_be(simulated, whole):
    known = whole.filter(pc.field("role") != "expansion")
    lists = known.filter(pc.field("channel") == "fragments")
    scored = casmi_spec.baseline(simulated["spectra"], library=simulated["library"], candidates=lists)
    assert scored.to_arrow().equals(known)


def queried(folder, *headers, **options):
    (folder / "a.mgf").write_text("".join(BENZOATE.format(each.replace(" ", "\n")) for each in headers))
    return casmi_spec.baseline(folder / "a.mgf", structures=POOL, **options)


def test_bad_queries_are_counted_and_skipped(tmp_path):
    result = queried(
        tmp_path,
        "SCANS=1 PEPMASS=151.0754 ADDUCT=[M+H]+",
        "SCANS=1 PEPMASS=151.0754 ADDUCT=[M+H]+ MSLEVEL=1",
        "SCANS=2 ADDUCT=[M+H]+",
        "SCANS=3 PEPMASS=151.0754 ADDUCT=[M+?]+",
        "SCANS=4 PEPMASS=151.0754 ADDUCT=[M+H]+ IONMODE=negative",
        "SCANS=5 PEPMASS=151.0754",
        "PEPMASS=151.0754 ADDUCT=[M+H]+",
    )
    assert result.to_arrow()["molecule_id"].to_pylist() == ["1"]
    assert (result.queries.n_used, result.queries.n_skipped, len(result.queries.skipped)) == (1, 6, 6)


def test_a_missing_adduct_is_any_of_the_ion_mode_and_charge_or_else_the_option(tmp_path):
    headers = [
        "SCANS=1 PEPMASS=151.0754 CHARGE=1",
        "SCANS=2 PEPMASS=149.0608 CHARGE=1-",
        "SCANS=3 PEPMASS=149.0608 CHARGE=1 IONMODE=Negative",
        "SCANS=4 PEPMASS=76.0413 CHARGE=2+",
        "SCANS=5 PEPMASS=151.0754 CHARGE=2+",
        "SCANS=6 PEPMASS=173.0573 CHARGE=1+",
    ]
    plain, sodium = queried(tmp_path, *headers), queried(tmp_path, *headers, adduct="M+Na")
    assert plain.to_arrow()["molecule_id"].to_pylist() == ["1", "2", "3", "4", "6"]
    assert sodium.to_arrow()["molecule_id"].to_pylist() == ["2", "3", "4", "6"]
    assert plain.n_without_adduct == 6


@pytest.mark.parametrize("source", ["structures", "candidates"])
@pytest.mark.parametrize(
    ("adduct", "mz", "weight"),
    [
        ("[M+H]+", 151.0754, 1),
        ("[M+Na]+", 173.0573, 0.5),
        ("[M+NH4]+", 168.1019, 0.5),
        ("[M-H2O+H]+", 133.0648, 0.5),
        ("[M+Cl]-", 185.0375, 0.5),
    ],
)
def test_a_candidate_is_scored_under_the_adduct_that_gives_its_mass(
    spectra_table, source, adduct, mz, weight
):
    def score(stated):
        queries = spectra_table("molecule_id", ("m", mz, stated, {105.0335: 1, 121.0295: 1}))
        queries = queries.append_column("ionization_mode", [[adduct[-1]]])
        (row,) = (
            casmi_spec.baseline(queries, **{source: POOL | {"molecule_id": ["m"]}}).to_arrow().to_pylist()
        )
        assert row.get("adduct") == (None if stated or weight == 1 else adduct)
        return row["score"]

    assert score(None) == pytest.approx(weight * score(adduct), rel=1e-5) and score(adduct) > 0.1


@pytest.mark.parametrize("first", ["CHARGE=1+", "ADDUCT=[M+H]+"])
def test_a_molecules_other_spectra_settle_a_missing_adduct(tmp_path, first):
    protonated, sodiated = "SCANS=1 PEPMASS=151.0754", "SCANS=1 PEPMASS=173.0573"
    stated = queried(tmp_path, f"{protonated} ADDUCT=[M+H]+", f"{sodiated} ADDUCT=[M+Na]+").to_arrow()
    found = queried(tmp_path, f"{sodiated} CHARGE=1+", f"{protonated} {first}").to_arrow()
    assert found.equals(stated) and len(found) == 1


def test_spectra_of_both_ion_modes_need_agree_only_roughly(tmp_path):
    found = queried(tmp_path, "SCANS=1 PEPMASS=151.0754 CHARGE=1+", "SCANS=1 PEPMASS=149.0908 CHARGE=1-")
    assert found.to_arrow()["smiles"].to_pylist() == POOL["smiles"]


def test_a_table_may_give_a_molecule_an_ion_that_is_not_tried(spectra_table):
    monomer, dimer = (("m", mz, None, {105.0335: 1, 121.0295: 1}) for mz in (151.0754, 301.1434))
    queries = spectra_table("molecule_id", monomer, dimer).append_column("ionization_mode", [["+", "+"]])
    assert casmi_spec.baseline(queries, structures=POOL).to_arrow()["smiles"].to_pylist() == POOL["smiles"]


@pytest.mark.parametrize("other", ["251.1 CHARGE=1+", "173.2 CHARGE=1+", "251.1 ADDUCT=[M+H]+"])
def test_different_molecules_are_never_merged_under_one_id(tmp_path, other):
    with pytest.raises(casmi_spec.InputError, match="give each molecule its own FEATURE_ID"):
        queried(tmp_path, "SCANS=0 PEPMASS=151.0754 ADDUCT=[M+H]+", f"SCANS=0 PEPMASS={other}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "nothing to search"),
        ("--structures structures.csv --candidates candidates.csv", "not both"),
        ("--candidates candidates.csv --expand", "give those with --structures"),
        ("--structures structures.csv --ids truth.csv", "add --expand"),
        ("--structures structures.csv --three-classes truth.csv", "needs --library"),
        ("--library library.msp --mces 10", "add --three-classes"),
        ("--library spectra.mgf", "no readable structure"),
        ("--library absent.msp", "no such file"),
        ("--library truth.csv", "no column 'precursor_mz'"),
        ("--library library.msp --adduct H", "not an adduct"),
    ],
)
def test_a_wrong_call_says_what_to_do(cli, workdir, arguments, message):
    ran = cli("baseline", "--spectra", "spectra.mgf", *arguments.split(), "-o", "out.csv")
    assert ran.status == 2 and message in ran.stderr
    assert not Path("out.csv").exists()


def test_no_input_is_overwritten(cli, workdir):
    before = Path("structures.csv").read_text()
    ran = cli(
        "baseline", "--spectra", "spectra.mgf", "--structures", "structures.csv", "-o", "structures.csv"
    )
    assert ran.status == 2 and Path("structures.csv").read_text() == before


def test_the_fragmenter_leads_metfrag_on_its_own_lists(real_data):
    folder = real_data / "casmi499"
    lists = pq.read_table(folder / "candidates.parquet", filters=[("channel", "=", "metfrag")])
    # The molecules with short lists, to keep this quick. benchmarks/cases/spectra.py scores them all.
    sizes = (
        lists.group_by("molecule_id").aggregate([("smiles", "count")]).filter(pc.field("smiles_count") <= 20)
    )
    lists = lists.filter(pc.field("molecule_id").isin(sizes["molecule_id"]))
    ours = casmi_spec.baseline(folder / "spectra.mgf", candidates=lists).to_arrow()
    scored = casmi_spec.evaluate("v1", [lists, ours], folder / "truth.csv").channels
    assert scored["fragments"].mrr > scored["metfrag"].mrr
