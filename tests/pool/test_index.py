import os
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec import InputError, pool
from casmi_spec.compute import values
from casmi_spec.pool import indexing

TABLES = ["candidates.csv", "truth.csv"]


@pytest.fixture
def small_runs(monkeypatch):
    monkeypatch.setattr(indexing, "_ROWS_IN_MEMORY", 100)
    monkeypatch.setattr(indexing, "_ROWS_IN_A_GROUP", 50)


@pytest.mark.parametrize("ppm", [10, 20_000])
@pytest.mark.parametrize("groups", [[TABLES], [TABLES[:1], TABLES[1:]]], ids=["one index", "two"])
def test_an_index_changes_no_byte(workdir, small_runs, ppm, groups):
    indexes = [pool.index(tables, f"{at}.parquet").output for at, tables in enumerate(groups)]
    pool.build(TABLES, "molecules.csv", "direct.csv", ppm=ppm)
    assert pool.build(indexes, "molecules.csv", "indexed.csv", ppm=ppm).size.total > 3000
    assert Path("indexed.csv").read_bytes() == Path("direct.csv").read_bytes()


def test_runs_are_merged_in_order_of_mass_with_nothing_lost(tmp_path, small_runs):
    texts = (
        np.random.default_rng(0)
        .permutation([f"{'C' * n}{end}" for n in range(2, 60) for end in "ONSFI"])
        .tolist()
    )
    parts = {f"part{at}": {"smiles": [*texts[at::2], "C(", "*C"]} for at in range(2)}
    result = pool.index(parts, tmp_path / "index.parquet")
    rows = pq.read_table(result.output)
    assert sorted(rows["smiles"].to_pylist()) == sorted(texts)
    assert (np.diff(rows["mass"]) >= 0).all()
    assert (result.n_rows, result.n_left_out, result.n_structures) == (294, 4, 290)
    assert [path.name for path in tmp_path.iterdir()] == ["index.parquet"]


def test_a_query_does_no_chemistry_and_reads_only_its_row_groups(workdir, small_runs, monkeypatch):
    pool.index(TABLES, "index.parquet")
    monkeypatch.setattr(values, "_cached_or_computed", None)
    read, original = [], pq.ParquetFile.read_row_group
    monkeypatch.setattr(
        pq.ParquetFile, "read_row_group", lambda *a, **k: read.append(a[1]) or original(*a, **k)
    )
    assert pool.build("index.parquet", "molecules.csv", "pool.csv", ids=["m_001"]).size.total > 10
    assert len(read) <= 3 < pq.read_metadata("index.parquet").num_row_groups


def test_isotopologues_are_one_candidate_in_any_window(tmp_path, queries, out):
    pool.index({"smiles": ["[13CH3]CO", "[2H]CCO", "CCO", "COC"]}, tmp_path / "index.parquet")
    molecules = queries(m="[13CH3]CO")
    assert pool.build(tmp_path / "index.parquet", molecules, out, floor_mda=5).size.total == 1
    assert pool.build(tmp_path / "index.parquet", molecules, out, floor_mda=1500).size.total == 2


@pytest.mark.parametrize("moved", ["nothing", "index", "both"])
def test_a_stale_index_is_refused(workdir, moved):
    Path("old").mkdir()
    table, index = Path("old/s.csv"), Path("old/index.parquet")
    table.write_text("smiles\nCCO\n")
    pool.index(table, index)
    if moved == "index":
        index = index.rename("index.parquet")
    elif moved == "both":
        table, index = Path("old").rename("new") / table.name, "new/index.parquet"
    assert pool.build(index, "molecules.csv", "pool.csv").sources == {"s": 0}
    before = table.stat()
    table.write_text("smiles\nCCN\n")
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match=r"is stale, because .*s\.csv has changed"):
        pool.build(index, "molecules.csv", "pool.csv")


def test_an_index_stands_alone_but_its_tables_are_never_overwritten(workdir):
    shutil.copy("truth.csv", "s.csv")
    pool.index("s.csv", "index.parquet")
    with pytest.raises(InputError, match="is also an input"):
        pool.build("index.parquet", "molecules.csv", "s.csv")
    Path("s.csv").unlink()
    assert pool.build("index.parquet", "molecules.csv", "pool.csv").size.n_empty == 0


def test_stamped_keys_pass_through_an_index(workdir):
    casmi_spec.keys("truth.csv", "keyed.parquet")
    pool.index("keyed.parquet", "index.parquet")
    pool.build("index.parquet", "molecules.csv", "pool.parquet")
    assert casmi_spec.load_dataset("pool.parquet", "truth.csv").answers.hit.sum() == 108
    assert "key" in pq.read_schema("pool.parquet").names


def test_wrong_uses(workdir):
    pool.index("truth.csv", "index.parquet")
    with pytest.raises(InputError, match="was made with casmi26 keys"):
        pool.build("index.parquet", "molecules.csv", "pool.csv", metric="massspecgym")
    with pytest.raises(InputError, match="is an index already"):
        pool.index("index.parquet", "again.parquet")
    with pytest.raises(InputError, match=r"end its name with \.parquet"):
        pool.index("truth.csv", "index.csv")
    with pytest.raises(InputError, match="no structure in the tables has a key"):
        pool.index(pa.table({"smiles": ["*C"]}), "none.parquet")
    with pytest.raises(InputError, match="give it by its path"):
        pool.build(pq.read_table("index.parquet"), "molecules.csv", "pool.csv")
    content = Path("index.parquet").read_bytes()
    Path("index.parquet").write_bytes(content[:4] + bytes(200) + content[204:])
    with pytest.raises(InputError, match="is damaged"):
        pool.build("index.parquet", "molecules.csv", "pool.csv")
