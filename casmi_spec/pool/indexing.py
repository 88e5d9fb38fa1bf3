"""`pool index`: do the chemistry of some structure tables once, and sort them by mass in bounded memory."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core.arrays import run_starts
from casmi_spec.core.errors import InputError, counted, log
from casmi_spec.core.files import PathLike, refuse_overwrite, writing
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, MetricSource, profile_named
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Result
from casmi_spec.data.identity import first_spellings
from casmi_spec.io.arrow import Coded, from_numpy, take, to_floats
from casmi_spec.io.source import PARQUET_SUFFIXES
from casmi_spec.io.write import write_pieces
from casmi_spec.pool.index_file import IndexHeader, Origin, group_bounds, read_ranges
from casmi_spec.pool.sources import NO_ROWS, ROWS, StructureSources, open_tables, paths_of
from casmi_spec.pool.structures import NOMINAL_UNIT, Structures, nominal
from casmi_spec.pool.windows import Ranges

_ROWS_IN_MEMORY = 2**20
_ROWS_IN_A_GROUP = 2**13


class PoolIndex(Result):
    """What went into an index."""

    output: str
    sources: list[str]
    n_rows: int
    n_left_out: int = Field(description="Rows whose structure is unreadable or has no key.")
    n_structures: int = Field(description="Distinct by key and nominal mass.")


def index(
    structures: StructureSources, output: PathLike, *, metric: MetricSource = DEFAULT_METRIC
) -> PoolIndex:
    """Write one index of some tables of structures, to give in their place to `build`, `sweep` and `expand`.

    Args:
        structures: Tables with a column `smiles`: one, several, or a mapping from name to table.
        output: Where to write the index, as a .parquet file.
        metric: The metric profile whose key decides which structures are the same.
    """
    profile = profile_named(metric)
    signature, path = sign(profile), Path(output)
    if path.suffix.lower() not in PARQUET_SUFFIXES:
        raise InputError(f"{path}: an index is a Parquet file; end its name with .parquet")
    tables = open_tables(structures, profile)
    refuse_overwrite([path], paths_of(tables))
    if indexes := [table.source for table in tables if table.header]:
        raise InputError(f"{indexes[0]}: is an index already; give the tables that it was made from")
    origins = [Origin.of(table.name, table.path, path) for table in tables]
    header = IndexHeader(
        signature=signature.model_copy(update={"metric": profile.key_recipe}), origins=origins
    )
    counts: Counter[str] = Counter()
    # Beside the output, because the system's temporary folder is often small or held in memory.
    with writing(path), tempfile.TemporaryDirectory(prefix=".casmi-spec-", dir=path.parent) as folder:
        runs = Path(folder) / "runs.parquet"
        pieces = (piece for table in tables for piece in table.pieces(profile, counts))
        write_pieces(_row_groups(_sorted_runs(pieces)), runs)
        write_pieces(map(header.on, _row_groups(_merged(runs, profile, counts))), path)
    if counts["keyless"]:
        log.warning(f"left out {counted(counts['keyless'], 'row')} whose structure has no key")
    return PoolIndex(
        signature=signature,
        output=str(output),
        sources=list(dict.fromkeys(table.name for table in tables)),
        n_rows=counts["rows"],
        n_left_out=counts["rows"] - counts["kept"],
        n_structures=counts["structures"],
    )


def _sorted_runs(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    def by_mass(held: list[pa.Table]) -> pa.Table:
        run = pa.concat_tables([NO_ROWS, *held])
        return take(run, np.argsort(to_floats(run["mass"])))

    held: list[pa.Table] = []
    for piece in pieces:
        held.append(piece)
        if sum(map(len, held)) >= _ROWS_IN_MEMORY:
            yield by_mass(held)
            held = []
    yield by_mass(held)


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    return (
        rows.slice(at, _ROWS_IN_A_GROUP) for rows in tables for at in range(0, len(rows), _ROWS_IN_A_GROUP)
    )


def _merged(runs: Path, profile: MetricProfile, counts: Counter[str]) -> Iterator[pa.Table]:
    """The rows of all runs, one band of whole nominal masses at a time, with their structures numbered."""
    with pq.ParquetFile(runs) as file:
        least, greatest = group_bounds(file)
        n_rows = file.metadata.num_rows
    starts = np.unique(nominal(np.sort(least)[:: _ROWS_IN_MEMORY // _ROWS_IN_A_GROUP]))
    with progress("index", n_rows) as advance:
        for start, stop in zip(starts, [*starts[1:], nominal(greatest).max() + 1], strict=True):
            around = Ranges.of(np.array([start - 1.0]) * NOMINAL_UNIT, np.array([stop]) * NOMINAL_UNIT)
            band = Structures.of((0, piece) for piece in read_ranges(runs, around))
            band = band.rows((nominal(band.mass) >= start) & (nominal(band.mass) < stop))
            with advance.standing_for(len(band.mass)):
                numbered = _numbered(band, profile, counts)
            yield numbered
    if not counts["kept"]:
        raise InputError("no structure in the tables has a key; check their smiles columns")


def _numbered(band: Structures, profile: MetricProfile, counts: Counter[str]) -> pa.Table:
    identity = band.identities(nominal(band.mass), profile)
    band, counts["keyless"] = band.rows(identity >= 0), counts["keyless"] + int((identity < 0).sum())
    number, speakers = first_spellings(nominal(band.mass), identity[identity >= 0], band.smiles.codes)
    counts.update(kept=len(number), structures=len(speakers))
    key = band.key or Coded.constant("", len(number))
    columns = [
        from_numpy(band.mass),
        band.smiles.column(),
        band.source.column(),
        key.column(),
        from_numpy(number),
    ]
    rows = pa.Table.from_arrays(columns, schema=ROWS)
    return take(rows, np.flatnonzero(run_starts(band.smiles.codes, band.source.codes)))
