import csv

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec import InputError, Masks
from casmi_spec.holdout import leaks, masks
from casmi_spec.stats.folds import grouped_folds
from tests.helpers import candidates, keyed, policy, ranked, table

KETO, ENOL, NEAR = "CC(=O)CC(=O)c1ccccc1", "CC(O)=CC(=O)c1ccccc1", "CCC(=O)CC(=O)c1ccccc1"
HOLDOUT = table("molecule_id,spectrum_id,smiles", ("a", "s1", KETO), ("b", "s5", "CCCCO"))
TRAIN = table(
    "spectrum_id,smiles",
    ("s1", KETO),
    ("s2", KETO),
    ("s3", ENOL),
    ("s4", NEAR),
    ("s5", "CCCCO"),
    ("s6", "NN"),
)
POOL = table("smiles", (ENOL,), (NEAR,), ("NN",))


def column(path, name):
    return pq.read_table(path)[name].to_pylist()


def test_each_class_hides_what_it_should(tmp_path):
    result = masks(HOLDOUT, TRAIN, tmp_path, pool=POOL)
    first, second, pool = (table.path for table in result.tables)
    assert column(first, "spectrum_id") == ["s2", "s3", "s4", "s6"]
    assert column(second, "spectrum_id") == ["s4", "s6"]
    assert column(pool, "smiles") == [NEAR, "NN"]
    assert (
        tmp_path / "holdout_truth.csv"
    ).read_text() == f"molecule_id,smiles,other_spectra\na,{KETO},2\nb,CCCCO,0\n"
    assert (result.n_with_other_spectra, result.n_in_pool) == (1, 1)
    assert leaks(result.truth, second).passed


def test_neighbours_are_hidden_from_classes_2_and_3_only(tmp_path):
    pytest.importorskip("myopic_mces")
    first, second, pool = masks(HOLDOUT, TRAIN, tmp_path, pool=POOL, mces=2).tables
    assert "s4" in column(first.path, "spectrum_id")
    assert column(second.path, "smiles") == column(pool.path, "smiles") == ["NN"]
    assert (second.hidden_twins, second.hidden_neighbours) == (4, 1)


@pytest.mark.parametrize(
    "holdout", [HOLDOUT.drop_columns("spectrum_id"), HOLDOUT.set_column(1, "spectrum_id", [["1", "5"]])]
)
def test_queries_that_cannot_be_found_are_not_left_in_the_library_unasked(tmp_path, holdout):
    with pytest.raises(InputError, match="--external-queries"):
        masks(holdout, TRAIN, tmp_path)
    first, second = masks(holdout, TRAIN, tmp_path, external_queries=True).tables
    assert (first.n_rows, second.n_rows) == (6, 2)


def test_unreadable_rows_stop_the_run_or_are_hidden(tmp_path):
    train = pa.concat_tables([TRAIN, table("spectrum_id,smiles", ("s7", "C("))])
    with pytest.raises(InputError, match="row 7"):
        masks(HOLDOUT, train, tmp_path)
    for written in masks(HOLDOUT, train, tmp_path, skip_unreadable=True).tables:
        assert written.hidden_unreadable == 1
        assert "s7" not in column(written.path, "spectrum_id")


def test_an_input_in_the_folder_is_not_replaced(cli, workdir):
    before = (workdir / "truth.csv").rename("holdout_truth.csv").read_bytes()
    ran = cli("holdout", "masks", "--holdout", "holdout_truth.csv", "--train", "candidates.csv", "-o", ".")
    assert "is also an input" in ran.stderr
    assert (ran.status, (workdir / "holdout_truth.csv").read_bytes()) == (2, before)


def three_runs(count=10):
    """The answer is first in class 1, second in class 2, and absent in class 3."""
    lists = "{0} x y", "x {0} y", "x y"
    runs = [
        candidates(*(row for n in range(count) for row in ranked("db", names.format(f"t{n}"), f"m{n}")))
        for names in lists
    ]
    return runs, keyed(table("molecule_id,smiles", *((f"m{n}", f"t{n}") for n in range(count))))


def test_terms_by_class_and_the_forecast():
    runs, truth = three_runs()
    result = casmi_spec.evaluate(policy(), Masks(*runs), truth)
    assert {label: (own.c, own.mrr) for label, own in result.groups.items()} == {
        "1": (1, 1),
        "2": (1, 0.5),
        "3": (0, 0),
    }
    assert (result.groups["2"].r, result.groups["2"].e) == (1, 0.5)
    assert result.forecast.value == pytest.approx(0.16 + 0.45 / 2)


def test_the_masks_of_a_molecule_share_a_fold():
    runs, truth = three_runs()
    dataset = casmi_spec.load_dataset(Masks(*runs), truth)
    fold = grouped_folds(dataset.answers.sample.group, 5, 0)
    assert len({(name.split("@")[0], own) for name, own in zip(dataset.pool.ids, fold, strict=True)}) == 10
    assert set(fold) == set(range(5))


@pytest.mark.parametrize("prior", [(0.8, 0.1, 0.1), (0.1, 0.6, 0.3)])
def test_a_fit_is_calibrated_to_the_class_prior(prior, tmp_path):
    runs, truth = three_runs(30)
    model = casmi_spec.fit(policy(ranking={"kind": "calibrated"}), Masks(*runs, class_prior=prior), truth)
    casmi_spec.apply(
        model=model, candidates=runs[0], output=tmp_path / "s.csv", posteriors=tmp_path / "p.parquet"
    )
    # The top two scores are right in classes 1 and 2; where the second is right more often, isotonic pools them.
    expected = max(prior[0], (prior[0] + prior[1]) / 2)
    assert max(column(tmp_path / "p.parquet", "posterior")) == pytest.approx(expected, abs=0.01)


def test_a_molecule_with_no_other_spectra_is_not_measured_in_class_1(caplog):
    runs, truth = three_runs()
    result = casmi_spec.evaluate(
        policy(), Masks(*runs), truth.append_column("other_spectra", [np.arange(10) % 2])
    )
    assert [own.n_molecules for own in result.groups.values()] == [5, 10, 10]
    assert result.forecast.value == pytest.approx(0.385)
    assert not result.data.rows_of_other_molecules
    none = casmi_spec.evaluate(policy(), Masks(*runs), truth.append_column("other_spectra", [[0] * 10]))
    assert (none.forecast.value, none.forecast.unmeasured) == (None, ["1"])


def test_from_a_library_to_a_forecast(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    structures = ["C" * size + "O" for size in range(1, 21)]
    pq.write_table(pa.table({"normalized_smiles": structures * 3}), "train.parquet")
    pq.write_table(pa.table({"smiles": structures}), "pool.parquet")
    (tmp_path / "p.yaml").write_text(
        "{schema_version: 1, name: p, molecules: 8, spectra: {least: 1, median: 2, most: 2}}"
    )
    split = "holdout split train.parquet -o folds.parquet --folds 2 --profile p.yaml --holdout holdout.csv"
    assert cli(*split.split()).status == 0
    mask = "holdout masks --holdout holdout.csv --train folds.parquet --pool pool.parquet -o out"
    masked = cli(*mask.split())
    assert "train_class23.parquet" in masked.stdout
    with (tmp_path / "holdout.csv").open() as file:
        queries = {row["molecule_id"]: row["normalized_smiles"] for row in csv.DictReader(file)}
    seen = [("1", "pool.parquet"), ("23", "pool.parquet"), ("23", "out/pool_class3.parquet")]
    for number, (classes, pool) in enumerate(seen, 1):
        # A stand-in engine: of what it may see, it lists the structures of about the query's size.
        known = {
            "library": column(f"out/train_class{classes}.parquet", "normalized_smiles"),
            "db": column(pool, "smiles"),
        }
        rows = [
            (molecule, channel, text, 1 / (1 + abs(len(text) - len(answer))))
            for molecule, answer in queries.items()
            for channel, texts in known.items()
            for text in texts
        ]
        pq.write_table(table("molecule_id,channel,smiles,score", *rows), f"run{number}.parquet")
    data = ["--masks", "run1.parquet", "run2.parquet", "run3.parquet", "--truth", "out/holdout_truth.csv"]
    result = cli("evaluate", *data, "--json").json
    assert [own["c"] for own in result["groups"].values()] == [1, 1, 0]
    assert [own["channels"]["library"]["c"] for own in result["groups"].values()] == [1, 0, 0]
    assert result["forecast"]["value"] == pytest.approx(
        0.16 * result["groups"]["1"]["mrr"] + 0.45 * result["groups"]["2"]["mrr"]
    )
    assert cli("fit", *data, "-o", "model.json").status == 0
