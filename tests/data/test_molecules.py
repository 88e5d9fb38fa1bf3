"""Molecules tables as the contest, MZmine and people write them, and the precursors in them."""

import numpy as np
import pytest

import casmi_spec
from casmi_spec import InputError, audit
from casmi_spec.data.molecules import read_ids, read_molecules
from casmi_spec.data.precursors import Precursors

CAFFEINE = 194.080376
GATED = "schema_version: 1\nname: m\ngates: [{then: {kind: mass_window}}]\nranking: {kind: rrf, k: 3}\n"
SPECTRA = {
    "molecule_id": ["a", "b", "a", "a", "a"],
    "spectrum_id": ["1", "2", "3", "4", "5"],
    "precursor_mz": [193.0731, 47.0491, 195.0876, 195.0877, 195.0879],
    "adduct": ["[M-H]-", "[M+H]+", "[M+H]+", "[M+H]+", "M+H"],
    "ionization_mode": ["negative", "positive", "positive", "positive", "positive"],
    "collision_energy_ev": [[10.0], [20.0], [10.0, 20.0], [], [5.0]],
    "ms2_mzs": [[1.0]] * 5,
}


def precursors(source):
    molecules = read_molecules(source)
    return Precursors.of(molecules.columns, molecules.ids)


def saved(tmp_path, text):
    (tmp_path / "molecules.csv").write_text(text)
    return tmp_path / "molecules.csv"


@pytest.mark.parametrize("step", [1, -1])
def test_a_table_of_spectra_gives_one_row_for_each_molecule(step):
    columns = read_molecules({name: cells[::step] for name, cells in SPECTRA.items()}).aligned(["a", "b"])
    assert columns["precursor_mz"].tolist() == [195.0877, 47.0491]
    assert columns["adduct"].tolist() == ["[M+H]+;[M-H]-", "[M+H]+"]
    assert columns["ion_mode"].tolist() == ["negative;positive", "positive"]
    assert not {"spectrum_id", "ms2_mzs"} & set(columns)


def test_a_mass_fits_if_it_fits_any_of_the_ions(caplog):
    known = precursors(
        {"molecule_id": ["a", "a"], "precursor_mz": [195.0877, 217.0736], "adduct": ["M+H", "M+Na"]}
    )
    masses, molecule = CAFFEINE + np.array([0, 0.004, 0.002, 0.01]), np.zeros(4, int)
    assert known.holds(molecule, masses, 5, 0).tolist() == [True, True, False, False]
    assert np.abs(known.error_ppm(molecule, masses)[:2]).max() < 0.5
    assert [len(known.mass_ranges(ppm, 0)[0]) for ppm in (5, 20)] == [2, 1]
    assert not caplog.text


def test_ranges_cover_exactly_the_masses_that_fit():
    rng = np.random.default_rng(0)
    ids = rng.integers(0, 20, 60).astype(str)
    table = {"molecule_id": ids, "spectrum_id": np.arange(60), "precursor_mz": rng.uniform(300, 303, 60)}
    known = precursors(table | {"adduct": rng.choice(["M+H", "M-H", "M+?"], 60)})
    owner, low, high = known.mass_ranges(1000, 0)
    molecule, mass = rng.choice(np.unique(owner), 2000), rng.uniform(298, 305, 2000)
    covering = (owner == molecule[:, None]) & (low <= mass[:, None]) & (mass[:, None] <= high)
    assert covering.sum(axis=1).tolist() == known.holds(molecule, mass, 1000, 0).astype(int).tolist()


def test_an_unreadable_adduct_affects_its_own_molecule_only(caplog):
    adducts = {"a": "[M+Ac-H]-", "b": "[M+H-H20]+", "c": "[M+?]+", "d": ""}
    known = precursors(
        {"molecule_id": [*adducts], "precursor_mz": [253.0942] * 4, "adduct": [*adducts.values()]}
    )
    assert list(known.unusable) == ["b", "c", "d"]
    assert known.holds(np.arange(4), np.full(4, 100.0), 10, 2).tolist() == [False, True, True, True]
    assert known.holds(np.array([0]), np.array([CAFFEINE]), 1, 0).all()
    assert "unreadable for 2 molecules" in caplog.text


def test_the_precursor_catches_a_wrong_reading(caplog):
    table = {"molecule_id": ["a", "b"], "precursor_mz": [98.0475] * 2, "formula": ["C8H10N4O2"] * 2}
    known = precursors(table | {"adduct": ["[M+2H]2+", "[M+2H]+"]})
    assert list(known.unusable) == ["b"]
    assert "1 molecule ('b')" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "row ID,row m/z,row retention time,best ion,a.mzML Peak area,\n7,195.0877,1.5,[M+H]+,9,\n8,99,2,,9,\n",
        "id,mz,rt,ion_identities:ion_identities\n7,195.0877,1.5,[M+H]+\n8,99,2,\n",
        "\t\tClass\nAlignment ID\tAverage Mz\tAdduct type\n7\t195.0877\t[M+H]+\n8\t99\tnull\n",
    ],
)
def test_feature_tables_are_molecules_tables(tmp_path, text):
    known = precursors(path := saved(tmp_path, text))
    assert (read_ids(path), list(known.unusable)) == (["7", "8"], ["8"])
    assert known.error_ppm(np.array([0]), np.array([CAFFEINE])) == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("molecule_id,adduct,ion_mode\na,M-H,neg\nb,[M+H]+,negative\n", "csv:3: the ion mode is 'negative'"),
        ("molecule_id,precursor_mz\na,1\nb,2\nTotal,3\n", "csv:4: .* row of totals"),
        ("molecule_id,precursor_mz,adduct\na,1,M+H\na,2,M+H\n", "csv:3: molecule_id 'a' is repeated"),
        ("id,precursor_mz\na,1\n", "no column 'molecule_id'"),
    ],
)
def test_what_is_contradictory_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_molecules(saved(tmp_path, text))


def test_a_list_of_ids_may_be_empty_where_that_is_asked_for(tmp_path):
    path = saved(tmp_path, "molecule_id\n")
    assert read_ids(path, may_be_empty=True) == []
    with pytest.raises(InputError, match="no rows"):
        read_ids(path)


def test_the_audit_takes_a_table_of_spectra(tmp_path):
    (path := tmp_path / "submission.csv").write_text(
        "molecule_id,smiles\na,Cn1cnc2c1c(=O)n(C)c(=O)n2C;CCO\nb,CCO\n"
    )
    found = [each for each in audit(path, molecules=SPECTRA).findings if each.code == "mass-mismatch"]
    assert [(each.molecule_id, each.slot) for each in found] == [("a", 2)]


def test_the_mass_gate_takes_a_table_of_spectra(cli, tmp_path):
    rows = "a,Cn1cnc2c1c(=O)n(C)c(=O)n2C,1\na,CCO,2\nb,CCO,1\nb,CCN,2\n"
    (tmp_path / "engine.csv").write_text("molecule_id,smiles,score\n" + rows)
    (tmp_path / "policy.yaml").write_text(GATED)
    spectra = (
        "molecule_id,spectrum_id,precursor_mz,adduct\na,1,195.0877,M+H\na,2,193.0731,M-H\nb,3,47.05,[M+?]+\n"
    )
    data = "--candidates", tmp_path / "engine.csv", "--molecules", saved(tmp_path, spectra)
    ran = cli("apply", "--policy", tmp_path / "policy.yaml", *data, "-o", tmp_path / "out.csv")
    assert ran.status == 0, ran.stderr
    guesses = [line.split(",")[1] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert guesses == ["Cn1cnc2c1c(=O)n(C)c(=O)n2C", "CCN;CCO"]


def test_a_pool_and_its_folds_warn_of_a_precursor_once(caplog):
    molecules = {"molecule_id": ["m", "n"], "precursor_mz": [99.0, 47.05], "adduct": ["M+H"] * 2}
    candidates = {"molecule_id": ["m", "n"], "smiles": ["CCO"] * 2, "score": [1, 1]}
    pool = casmi_spec.load_dataset(candidates, molecules=molecules | {"formula": ["C2H6O"] * 2}).pool
    first, second = (pool.take(pool.ids == molecule).precursors for molecule in "mn")
    assert (list(first.unusable), second.unusable, second.mz.tolist()) == (["m"], {}, [[47.05]])
    assert len(pool.precursors.mz) == 2
    assert len(caplog.messages) == 1


def test_only_mzmines_rt_is_known_to_be_minutes():
    features = {"id": [1], "mz": [147.07], "rt": [0.5]}
    assert "retention_time_s" not in read_molecules(features).columns
    assert read_molecules(features | {"rt_range:min": [0.4]}).columns["retention_time_s"].tolist() == [30]
