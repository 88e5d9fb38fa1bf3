"""The index: Parquet in order of mass, of which only the row groups that a query touches are read."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from casmi_spec.chem.release import rdkit_version
from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import reading
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Record, Signature
from casmi_spec.io.arrow import take, to_floats
from casmi_spec.io.table import Table
from casmi_spec.pool.windows import Ranges

_FIELD = b"casmi_spec_index"
_REMEDY = "make it again with `casmi-spec pool index`"


class Origin(Record):
    """A table that went into an index."""

    name: str
    paths: list[str]
    """From the index's folder, then absolute, so that the table is found after either has moved."""
    sha256: str | None

    @classmethod
    def of(cls, name: str, table: Path | None, index: Path) -> "Origin":
        if table is None:
            return cls(name=name, paths=[], sha256=None)
        paths = [str(table.absolute())]
        # Windows has no relative path to another drive.
        with suppress(ValueError):
            paths.insert(0, os.path.relpath(table, index.resolve().parent))
        return cls(name=name, paths=paths, sha256=_digest(table))

    def found_from(self, index: Path) -> Path | None:
        return next(filter(Path.is_file, (index.resolve().parent / path for path in self.paths)), None)


class IndexHeader(Record):
    format_version: Literal[1] = 1
    signature: Signature
    origins: list[Origin]

    def on(self, rows: pa.Table) -> pa.Table:
        return rows.replace_schema_metadata({_FIELD: self.model_dump_json()})

    def require_fresh(self, index: Path, profile: MetricProfile) -> None:
        made, wanted = (self.signature.metric, self.signature.rdkit), (profile.key_recipe, rdkit_version())
        if made != wanted:
            keys = "{} keys from RDKit {}".format
            raise InputError(
                f"{index}: was made with {keys(*made)}, but this run needs {keys(*wanted)}; {_REMEDY}"
            )
        for origin in self.origins:
            if (table := origin.found_from(index)) and _digest(table) != origin.sha256:
                raise InputError(f"{index}: is stale, because {table} has changed; {_REMEDY}")


def _digest(path: Path) -> str:
    with reading(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def header_of(path: Path) -> IndexHeader | None:
    """None for any other file. If it is unreadable, the reader of tables will say why."""
    try:
        written = (pq.read_metadata(path).metadata or {}).get(_FIELD) if path.is_file() else None
    except (pa.ArrowException, OSError):
        return None
    try:
        return None if written is None else IndexHeader.model_validate_json(written)
    except ValidationError:
        raise InputError(f"{path}: is an index of another version; {_REMEDY}") from None


def refuse_unchecked_index(table: Table) -> None:
    """Read as a plain table, an index would escape the check for staleness."""
    if _FIELD in (table.data.schema.metadata or {}):
        raise InputError(f"{table.name}: is an index; give it by its path, and not gzipped")


def group_bounds(file: Any) -> tuple[Floats, Floats]:
    """The least and greatest mass of each row group. Mass is the first column."""
    metadata = file.metadata
    groups = [metadata.row_group(at).column(0).statistics for at in range(metadata.num_row_groups)]
    return np.array([group.min for group in groups]), np.array([group.max for group in groups])


def rows_within(rows: pa.Table, ranges: Ranges) -> pa.Table:
    mass = to_floats(rows["mass"])
    return take(rows, np.flatnonzero(ranges.overlap(mass, mass)))


def read_ranges(path: Path, ranges: Ranges) -> Iterator[pa.Table]:
    try:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            for group in np.flatnonzero(ranges.overlap(*group_bounds(file))).tolist():
                yield rows_within(file.read_row_group(group, use_threads=False), ranges)
    except (pa.ArrowException, OSError):
        raise InputError(f"{path}: is damaged; {_REMEDY}") from None
