"""Inputs of unusual shape: very deep lists, and a very long submission."""

import random

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

MOLECULES, SHALLOW, DEEP, LONG = 100, 100, 5_000, 100_000


def run(bench):
    real = pyarrow.csv.read_csv(bench.data / "natural_products.csv.gz")["smiles"].unique().to_pylist()
    _deep_lists(bench, sorted(real))
    _long_audit(bench)


def _deep_lists(bench, real):
    """Real structures with SIMULATED scores, in two channels."""
    timed = {}
    for depth in (SHALLOW, DEEP):
        smiles = [text for number in range(MOLECULES) for text in random.Random(number).sample(real, depth)]
        rows = {
            "molecule_id": np.tile(np.repeat(np.arange(MOLECULES), depth), 2).astype(str),
            "channel": np.repeat(["first", "second"], len(smiles)),
            "smiles": smiles * 2,
            "score": np.random.default_rng(0).random(2 * len(smiles)),
        }
        pq.write_table(pa.table(rows), path := bench.scratch / f"deep{depth}.parquet")
        call = "apply", "--policy", "v4", "--candidates", path, "-o", bench.scratch / "guesses.csv"
        timed[depth] = bench.cli(*call, cache=bench.empty_cache())
    work = f"`apply` v4, {MOLECULES} molecules, lists {DEEP:,} deep, cold"
    bench.record(work, timed[DEEP], baseline=timed[SHALLOW], against=f"{SHALLOW} deep")


def _long_audit(bench):
    path, page = bench.scratch / "long.csv", bench.scratch / "audit.html"
    path.write_text("molecule_id,smiles\n" + "".join(f"m{row},CCO;OCC;xx;C.C\n" for row in range(LONG)))
    timed = bench.cli("audit", path, "--html", page, cache=bench.empty_cache())
    size = f"{len(timed.result['findings']):,} findings in a page of {page.stat().st_size / 1e3:,.0f} kB"
    bench.record(f"`audit --html`, {LONG:,} rows: {size}", timed)
