"""Tables of structures and indexes of them, read in pieces as rows of one shape."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from casmi_spec.chem import lookup
from casmi_spec.core.errors import InputError, clipped, counted, examples, log
from casmi_spec.core.files import bare_name
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.stamp import streams_trusted_keys
from casmi_spec.data.structures import smiles_in
from casmi_spec.io.arrow import Coded, from_numpy, take
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import stream_table
from casmi_spec.io.source import OneSource, Source, expand, is_path
from casmi_spec.pool.index_file import (
    IndexHeader,
    header_of,
    read_ranges,
    refuse_unchecked_index,
    rows_within,
)
from casmi_spec.pool.windows import Ranges

StructureSources = Source | Sequence[Source] | Mapping[str, Source]
"""One table or index, several, a glob, or a mapping from a source's name to its table."""

ROWS = pa.schema(
    {
        "mass": pa.float64(),
        "smiles": pa.large_string(),
        "source": pa.large_string(),
        # Empty unless it is trusted.
        "key": pa.large_string(),
        # In an index, equal for equal structures of one nominal mass. Otherwise -1.
        "structure": pa.int32(),
    }
)
# `Schema.empty_table` would import pandas.
NO_ROWS = pa.Table.from_batches([], ROWS)
_LAYOUT = Layout(("smiles",), ("key",))


@dataclass(frozen=True)
class StructureTable:
    name: str
    source: OneSource
    path: Path | None
    header: IndexHeader | None
    """Only an index has one."""

    @classmethod
    def of(cls, name: str, source: OneSource, profile: MetricProfile) -> "StructureTable":
        path = Path(source) if is_path(source) else None
        header = header_of(path) if path else None
        if path and header:
            header.require_fresh(path, profile)
        return cls(name, source, path, header)

    @property
    def names(self) -> list[str]:
        return [origin.name for origin in self.header.origins] if self.header else [self.name]

    @property
    def paths(self) -> list[Path]:
        """The files that no output may replace."""
        if self.path is None:
            return []
        origins = self.header.origins if self.header else []
        return [self.path, *filter(None, (origin.found_from(self.path) for origin in origins))]

    def within(self, ranges: Ranges, profile: MetricProfile) -> Iterator[pa.Table]:
        if self.path and self.header:
            return read_ranges(self.path, ranges)
        return (rows_within(rows, ranges) for rows in self.pieces(profile, Counter()))

    def pieces(self, profile: MetricProfile, counts: Counter[str]) -> Iterator[pa.Table]:
        """The readable rows of a plain table. `counts` gains the number of all its rows."""
        n_rows = n_unread = 0
        first_unread, keyed = "", streams_trusted_keys(self.source, profile)
        for table in stream_table(self.source, _LAYOUT, self.name):
            refuse_unchecked_index(table)
            smiles = smiles_in(table)
            key = table.text("key") if keyed else Coded.constant("", len(table))
            texts = smiles.distinct()
            known = lookup.compositions(texts)
            mass = np.array([known[text][1] for text in texts], dtype=float)[smiles.codes]
            readable = (mass > 0) & ~(key.is_empty() & keyed)
            if not n_unread and not readable.all():
                row = int(readable.argmin())
                first_unread = f"{table.where(row)} ({clipped(texts[smiles.codes[row]])!r})"
            n_rows, n_unread = n_rows + len(table), n_unread + int((~readable).sum())
            source, unnumbered = Coded.constant(self.name, len(table)), np.full(len(table), -1, np.int32)
            columns = [
                from_numpy(mass),
                smiles.column(),
                source.column(),
                key.column(),
                from_numpy(unnumbered),
            ]
            yield take(pa.Table.from_arrays(columns, schema=ROWS), np.flatnonzero(readable))
        if n_unread == n_rows:
            raise InputError(f"{table.name}: no row has a readable structure; check its smiles column")
        if n_unread:
            log.warning(
                f"left out {counted(n_unread, 'row')} with no readable structure, from {first_unread} on"
            )
        counts["rows"] += n_rows


def open_tables(sources: StructureSources, profile: MetricProfile) -> list[StructureTable]:
    """Refuses a stale index."""
    if isinstance(sources, Mapping) and "smiles" not in sources:
        named = [(name, source) for name, several in sources.items() for source in expand(several)]
    else:
        listed = expand(sources)
        names = [
            bare_name(Path(each)) if is_path(each) else f"table_{at}" for at, each in enumerate(listed, 1)
        ]
        uses = Counter(names)
        named = [
            (name if uses[name] == 1 else str(each), each) for name, each in zip(names, listed, strict=True)
        ]
    if not named:
        raise InputError("no structures were given; name at least one table (--structures)")
    tables = [StructureTable.of(name, each, profile) for name, each in named]
    if joined := [name for name in source_names(tables) if "+" in name]:
        raise InputError(f"{examples(joined)}: '+' joins the names of sources; rename the file")
    return tables


def source_names(tables: Sequence[StructureTable]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.names))


def paths_of(tables: Sequence[StructureTable]) -> list[Path]:
    return [path for table in tables for path in table.paths]
