"""`audit` and `keys` on a warm cache, at two sizes, where the time goes into the rows and not into chemistry."""

import numpy as np

from benchmarks.simulated import natural_products
from casmi_spec.io.write import write_table

_STRUCTURES, _SLOTS = 2_000, 25
_SUBMISSION_ROWS, _KEYED_ROWS = (10_000, 100_000), (100_000, 1_000_000)
_SHORT_SMILES = 40


def run(bench):
    # Small structures, so that filling the cache takes little time.
    small = [text for text in sorted(natural_products(bench.data).to_pylist()) if len(text) < _SHORT_SMILES]
    rng, cache = np.random.default_rng(0), bench.empty_cache()
    structures = rng.choice(np.array(small, dtype=object), _STRUCTURES, replace=False)
    for n_rows in _KEYED_ROWS:
        _keys(bench, cache, rng.choice(structures, n_rows))
    for n_rows in _SUBMISSION_ROWS:
        _audit(
            bench, cache, "of 25 guesses", [";".join(row) for row in rng.choice(structures, (n_rows, _SLOTS))]
        )
        _audit(bench, cache, "with five findings each", ["CCO;OCC;xx;C.C"] * n_rows)


def _keys(bench, cache, smiles):
    write_table(
        {"smiles": smiles.tolist(), "number": np.arange(len(smiles))}, table := bench.scratch / "in.csv"
    )
    if len(smiles) == _KEYED_ROWS[0]:
        bench.cli("keys", table, "-o", bench.scratch / "out.csv", cache=cache)
    runs = {
        "to CSV": bench.cli("keys", table, "-o", bench.scratch / "out.csv", cache=cache),
        "to Parquet, API": bench.api(
            f"casmi_spec.keys({str(table)!r}, {str(bench.scratch / 'out.parquet')!r})", cache=cache
        ),
    }
    for work, timed in runs.items():
        assert timed.result["n_rows"] == len(smiles)
        bench.record(f"`keys`, {len(smiles):,} rows, warm, {work}", timed)


def _audit(bench, cache, kind, cells):
    path, page, fixed = (bench.scratch / name for name in ("submission.csv", "audit.html", "fixed.csv"))
    write_table({"molecule_id": np.arange(len(cells)), "smiles": cells}, path)
    if len(cells) == _SUBMISSION_ROWS[0]:
        bench.cli("audit", path, cache=cache)
    runs = {
        "--html": bench.cli("audit", path, "--html", page, cache=cache),
        "--fix": bench.cli("audit", path, "--fix", fixed, cache=cache),
        "API": bench.api(f"casmi_spec.audit({str(path)!r})", cache=cache),
    }
    for work, timed in runs.items():
        assert timed.result["n_rows"] == len(cells)
        bench.record(f"`audit`, {len(cells):,} rows {kind}, warm, {work}", timed)
