"""Reading a large CSV file, and importing engines' folders."""

import tarfile

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.harness import Timed
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.importers.convert import import_candidates

_ROWS = 1_000_000
_FOLDERS = {
    "sirius": ("sirius", "sirius_1", None),
    "msfinder": ("msfinder", "msfinder_1", None),
    "deepmass": ("deepmass", "deepmass_1", None),
    "deepmass_public": ("deepmass", "deepmass_2", None),
    "metfrag": ("metfrag", "metfrag_1", ("query_{}", "challenge_{}")),
    "cfmid": ("cfmid", "cfmid_1", ("results{}", "challenge_{}")),
}


def run(bench):
    real = pq.read_table(bench.data / "casmi499" / "candidates.parquet")
    _large_csv(bench, real, all_distinct=False)
    _large_csv(bench, real, all_distinct=True)
    _importing(bench, real)


def _large_csv(bench, real, *, all_distinct):
    """The real rows over and over, under new ids."""
    copy, row = np.divmod(np.arange(_ROWS), len(real))
    large = real.take(row)
    ids = [f"{molecule}_{n}" for molecule, n in zip(large["molecule_id"].to_pylist(), copy, strict=True)]
    if all_distinct:
        named = [f"{smiles} {index}" for index, smiles in enumerate(large["smiles"].to_pylist())]
        large = large.set_column(2, "smiles", pa.array(named))
    path = bench.scratch / "large.csv"
    pa.csv.write_csv(
        large.set_column(0, "molecule_id", pa.array(ids)), path, pa.csv.WriteOptions(quoting_style="none")
    )
    baseline = bench.call(lambda: pa.csv.read_csv(path), repeat=7)
    timed = bench.call(lambda: read_candidates(path, CASMI26), repeat=7)
    assert timed.result.molecule.objects().tolist() == ids
    assert np.array_equal(timed.result.score, large["score"].to_numpy())
    bench.record(
        f"read 1 million CSV rows, {len(timed.result.smiles.values):,} distinct SMILES",
        timed,
        baseline=baseline,
        against="pyarrow.csv.read_csv",
        target="0.5x or more",
    )


def _importing(bench, real):
    native, molecules = bench.scratch / "native", bench.data / "casmi499" / "molecules.csv"
    with tarfile.open(bench.data / "casmi499" / "native_outputs.tar.gz") as archive:
        archive.extractall(native, filter="data")
    jobs = [
        (format, native / folder, bench.scratch / f"{channel}.csv", pattern)
        for channel, (format, folder, pattern) in _FOLDERS.items()
    ]
    api = bench.call(
        lambda: sum(
            import_candidates(*job, id_pattern=pattern, molecules=molecules).n_written
            for *job, pattern in jobs
        ),
        repeat=3,
    )
    assert api.result == len(real)
    bench.record("import casmi499's six folders, in one Python process", api, target="a few seconds")

    cache, runs = bench.empty_cache(), []
    for format, folder, output, pattern in jobs:
        mapping = ["--id-pattern", *pattern] if pattern else []
        runs.append(
            bench.cli("import", format, folder, "-o", output, "--molecules", molecules, *mapping, cache=cache)
        )
    assert sum(each.result["n_written"] for each in runs) == len(real)
    total = Timed(sum(each.seconds for each in runs), None, max(each.peak_mb for each in runs))
    bench.record("the same, as six commands", total, target="a few seconds")
