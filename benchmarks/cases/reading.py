"""Reading candidates from each kind of table, at two sizes, against the library's own reader."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook

from benchmarks.simulated import texts
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.candidates import read_candidates
from casmi_spec.io.write import write_table

_SIZES = (100_000, 1_000_000)
_BASELINES = {
    "csv": ("pyarrow.csv", pa.csv.read_csv),
    "tsv": (
        "pyarrow.csv",
        lambda path: pa.csv.read_csv(path, parse_options=pa.csv.ParseOptions(delimiter="\t")),
    ),
    "jsonl": ("pyarrow.json", pa.json.read_json),
    "parquet": ("pyarrow.parquet", pq.read_table),
    "xlsx": (
        "python-calamine",
        lambda path: (
            CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        ),
    ),
}


def run(bench):
    real = pq.read_table(bench.data / "casmi499" / "candidates.parquet")
    for n_rows in _SIZES:
        rows = _repeated(real, n_rows)
        for suffix, (library, read) in _BASELINES.items():
            write_table(rows, path := bench.scratch / f"rows.{suffix}")
            _compare(bench, f".{suffix}", rows, path, library, read, repeat=1 if suffix == "xlsx" else 5)
        frame = rows.to_pandas()
        for kind, each in {"pandas": frame, "pandas, as objects": frame.astype({"smiles": object})}.items():
            _compare(bench, kind, rows, each, "pyarrow", pa.Table.from_pandas, repeat=5)
        distinct = rows.set_column(
            2, "smiles", texts(rows["smiles"].combine_chunks(), " ", np.arange(n_rows))
        )
        write_table(distinct, path := bench.scratch / "distinct.csv")
        _compare(bench, ".csv with no SMILES twice", distinct, path, *_BASELINES["csv"], repeat=5)


def _repeated(real, n_rows):
    """The real rows over and over, under new ids."""
    copy, row = np.divmod(np.arange(n_rows), len(real))
    rows = real.take(row)
    return rows.set_column(0, "molecule_id", texts(rows["molecule_id"].combine_chunks(), "_", copy))


def _compare(bench, kind, rows, source, library, read, repeat):
    baseline = bench.call(lambda: read(source), repeat=repeat)
    timed = bench.call(lambda: read_candidates(source, CASMI26), repeat=repeat)
    assert timed.result.molecule.objects().tolist() == rows["molecule_id"].to_pylist()
    assert np.array_equal(timed.result.score, rows["score"].to_numpy())
    bench.record(f"read {len(rows):,} rows, {kind}", timed, baseline=baseline, against=library)
