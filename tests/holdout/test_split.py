import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.chem.twins import twins_within
from casmi_spec.core.profiles import CASMI26
from casmi_spec.holdout import leaks, split

NATURAL = [f"OCC1OC(O{'C' * size})C(O)C(O)C1O" for size in range(1, 41)]
SYNTHETIC = [f"Fc1ccc(S(=O)(=O)Nc2ccnn2{'C' * size})cc1" for size in range(1, 21)]
PROFILE = {"schema_version": 1, "name": "test", "molecules": 9}


def spectra():
    """SIMULATED metadata in the contest's columns: 40 spectra a structure."""
    rng = np.random.default_rng(0)
    smiles = np.repeat(NATURAL + SYNTHETIC, 40)
    return pa.table(
        {
            "normalized_smiles": smiles,
            "instrument_type": rng.choice(
                ["Bruker timsTOF Pro", "Orbitrap", None], len(smiles), p=[0.8, 0.1, 0.1]
            ),
            "adduct": rng.choice(
                ["[M+H]+", "[M+FA-H]-", "[2M+H]+", "?"], len(smiles), p=[0.4, 0.4, 0.1, 0.1]
            ),
            "precursor_mz": rng.uniform(100, 900, len(smiles)),
            "collision_energy_ev": [
                [[20.0], [35.5], [20.0, 40.0], None][kind] for kind in rng.integers(4, size=len(smiles))
            ],
        }
    )


def folds_of(smiles, tmp_path, **options):
    split({"smiles": smiles}, tmp_path / "folds.parquet", **options)
    return dict(zip(smiles, pq.read_table(tmp_path / "folds.parquet")["fold"].to_pylist(), strict=True))


def test_twins_share_a_fold_and_lookalikes_need_not(tmp_path):
    twins = [["CC(=O)CC(C)=O", "CC(O)=CC(C)=O"], ["CC(=O)O", "CC(=O)[O-]"], ["C[C@H](N)CO", "OCC(C)N"]]
    fold = folds_of([*(text for pair in twins for text in pair), "C=CCC", "CC=CC", "CCCC"], tmp_path, folds=6)
    assert all(fold[first] == fold[second] for first, second in twins)
    assert len(set(fold.values())) == 6


def test_the_shortcuts_to_twins_part_no_real_tautomers(real_data):
    with (real_data / "tautomer_pairs.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    pairs = [row[:2] for row in rows if row[2] == row[3] and len(row[0]) < 28]
    texts = sorted({text for pair in pairs for text in pair})
    twin = dict(zip(texts, twins_within(texts, CASMI26)[0], strict=True))
    assert len(pairs) > 50
    assert all(twin[first] == twin[second] >= 0 for first, second in pairs)


def test_scaffolds_stay_whole_and_chains_are_no_scaffold(tmp_path):
    # The last two are twins with different scaffolds, and join them.
    smiles = ["Cc1ccccc1", "Oc1ccccc1", "CCO", "CCN", "CC1CCCCC1=O", "O=C1CCCCC1", "OC1=CCCCC1"]
    fold = folds_of(smiles, tmp_path, by="scaffold", folds=4)
    assert [fold[text] for text in smiles[:2]] == [3, 3]
    assert [fold[text] for text in smiles[4:]] == [4, 4, 4]
    assert {fold["CCO"], fold["CCN"]} == {1, 2}


def test_mces_links_chains_of_neighbours_and_leaves_no_leak(tmp_path):
    pytest.importorskip("myopic_mces")
    paths = {name: tmp_path / f"{name}.csv" for name in ("output", "holdout", "train")}
    result = split({"smiles": ["C" * size for size in (2, 11, 20, 30, 39, 49)]}, by="mces", folds=3, **paths)
    assert (result.mces, [fold.n_molecules for fold in result.folds]) == (10, [1, 2, 3])
    assert leaks(paths["holdout"], paths["train"], 10).passed
    assert not leaks(paths["holdout"], paths["train"], 10.5).passed


def test_stratifying_spreads_a_rare_value(tmp_path):
    data = pa.table({"smiles": NATURAL, "Lab": ["rare"] * 5 + ["common"] * 35, "mz": np.arange(40.0)})
    for seed in range(5):
        result = split(data, tmp_path / "folds.parquet", stratify=["lab"], seed=seed)
        assert sorted(pq.read_table(tmp_path / "folds.parquet")["fold"].to_pylist()[:5]) == [1, 2, 3, 4, 5]
        assert [(fold.n_molecules, fold.imbalance) for fold in result.folds] == [(8, {"lab": 0})] * 5
    banded = split(data, tmp_path / "folds.parquet", stratify="mz")
    assert max(fold.imbalance["mz"] for fold in banded.folds) == 0


def test_the_profile_is_met_where_the_table_allows(tmp_path):
    profile = PROFILE | {
        "columns": {"instrument_type": ["*timstof*"]},
        "adducts": ["[M+H]+", "[M+CH2O2-H]-"],
        "mass": [157, 700],
        "np_likeness_at_least": 0,
        "merged_collision_energies": True,
        "spectra": {"least": 1, "median": 3, "most": 16},
    }
    holdout = tmp_path / "holdout.parquet"
    result = split(spectra(), tmp_path / "folds.parquet", folds=2, profile=profile, holdout=holdout)
    rows = pq.read_table(holdout).to_pylist()
    counts = sorted(Counter(row["molecule_id"] for row in rows).values())
    assert (len(counts), counts[0], counts[4], counts[-1]) == (9, 1, 3, 16)
    assert {row["instrument_type"] for row in rows} == {"Bruker timsTOF Pro"}
    assert {row["adduct"] for row in rows} == {"[M+H]+", "[M+FA-H]-"}
    assert {row["normalized_smiles"] for row in rows} <= set(NATURAL[:37])
    merged = [row["molecule_id"] for row in rows if row["collision_energy_ev"] == [20, 40]]
    assert len(set(merged)) == 9
    assert len(merged) < len(rows)
    like = result.resemblance
    assert (like.molecules_matching, like.spectra, result.n_queries) == (9, (1, 3, 16), len(rows))
    assert [trait.in_holdout for trait in like.traits] == [1] * 5
    assert like.traits[0].in_fold == pytest.approx(0.8, abs=0.05)


def test_a_shortfall_is_reported(cli, tmp_path):
    pq.write_table(spectra().drop_columns("instrument_type"), tmp_path / "train.parquet")
    arguments = (
        "holdout",
        "split",
        tmp_path / "train.parquet",
        "-o",
        tmp_path / "folds.csv",
        "--profile",
        "casmi26",
    )
    like = cli(*arguments, "--json").json["resemblance"]
    traits = {trait["name"]: trait["in_holdout"] for trait in like["traits"]}
    assert traits["instrument_type"] is None
    assert 0 < traits["natural-product likeness"] < 1
    assert f"{like['molecules_matching']} of the 400 wanted" in cli(*arguments).stdout


def test_the_seed_matters_and_row_order_does_not(tmp_path):
    def run(data, seed):
        profile = PROFILE | {"spectra": {"least": 1, "median": 2, "most": 4}}
        paths = tmp_path / "folds.parquet", tmp_path / "holdout.parquet"
        split(data, paths[0], holdout=paths[1], profile=profile, stratify=["collision_energy_ev"], seed=seed)
        rows = [
            pq.read_table(path).drop_columns(["spectrum_id", "precursor_mz"]).to_pylist() for path in paths
        ]
        return [sorted(map(str, own)) for own in rows]

    data = spectra()
    assert run(data, 0) == run(data.take(np.random.default_rng(1).permutation(len(data))), 0) != run(data, 1)


def test_rows_and_columns_are_kept_as_written(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("SMILES,fold,spectrum_id\nOCC,test,007\nC(,val,x\nCCN,train,1e3\n")
    with pytest.raises(InputError, match=r"in\.csv:3"):
        split(source, output, folds=2)
    assert split(source, output, folds=2, skip_unreadable=True).n_unreadable_rows == 1
    header, *lines = output.read_text().splitlines()
    assert header == "SMILES,fold_original,spectrum_id,fold"
    assert [line[:-2] for line in lines] == ["OCC,test,007", "CCN,train,1e3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 50}, "too few for 50 folds"),
        ({"fold": 6}, "fold 6 of 5"),
        ({"by": "scafold"}, "did you mean 'scaffold'"),
        ({"mces": 10}, "add --disjoint-by mces"),
        ({"stratify": ["lab"]}, "no column 'lab'"),
        ({"stratify": ["SMILES"]}, "holds the structures"),
        ({"profile": "nothing"}, "shipped holdout profile"),
        ({"profile": PROFILE | {"aducts": []}}, "did you mean 'adducts'"),
        ({"profile": PROFILE | {"adducts": ["M+X"]}}, "not an adduct"),
        ({"profile": PROFILE | {"mass": [9, 1]}}, "swap"),
        ({"profile": PROFILE | {"spectra": {"least": 2, "median": 1, "most": 3}}}, "in that order"),
    ],
)
def test_wrong_calls_write_nothing(tmp_path, options, message):
    with pytest.raises(casmi_spec.InputError, match=message):
        split({"smiles": NATURAL}, tmp_path / "folds.csv", **options)
    assert not list(tmp_path.iterdir())


def test_a_holdout_profile_from_0_1_0_still_opens():
    like = split(
        spectra(), folds=2, profile=Path(__file__).with_name("stored-0.1.0") / "profile.yaml"
    ).resemblance
    assert (like.profile, like.molecules_matching, like.spectra_wanted) == ("mine", 2, (1, 3, 16))
    assert [trait.in_holdout for trait in like.traits] == [1] * 5
