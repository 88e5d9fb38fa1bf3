"""The one way in for tables: CSV, TSV, Parquet or JSON Lines, gzipped or not, and tables in memory."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.files import format_suffix, is_gzipped, matching_paths, reading
from casmi_spec.io.delimited import open_stream, read_delimited
from casmi_spec.io.layout import Layout
from casmi_spec.io.table import Table, stacked

Source = Any
"""A path, a pandas DataFrame or an Arrow table."""

PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_SPREADSHEET_SUFFIXES = (".xlsx", ".xls", ".ods")
_BATCH_ROWS = 2**16
# Without a buffer, a row group is read whole, however large.
_BUFFER_BYTES = 2**20


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def is_delimited(path: Path) -> bool:
    return format_suffix(path) not in PARQUET_SUFFIXES + JSON_LINES_SUFFIXES


@contextmanager
def within_memory(name: object) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{name}: does not fit in memory; split it, or use a larger machine") from None


def expand(sources: Source | Sequence[Source] | None) -> list[Source]:
    """One source or several as a list, with globs expanded (Windows shells do not) and each file once."""
    expanded: list[Source] = []
    for source in [] if sources is None else sources if isinstance(sources, list | tuple) else [sources]:
        expanded += matching_paths(str(source)) if is_path(source) else [source]
    if len(expanded) < 2:
        return expanded
    return list({os.path.realpath(each) if is_path(each) else id(each): each for each in expanded}.values())


def read_table(source: Source, layout: Layout, name: str = "table", *, only_ours: bool = False) -> Table:
    """One source, or several or a glob as one table.

    `name` stands in messages for a table in memory. `only_ours` lets Parquet skip all other columns.
    """
    tables = [
        table
        for each in expand(source)
        for table in _tables(each, layout, name, streaming=False, only_ours=only_ours)
    ]
    if not tables:
        raise InputError(f"{name}: none was given; name a file")
    return stacked(tables)


def stream_table(source: Source, layout: Layout, name: str = "table") -> Iterator[Table]:
    """The same table in pieces of bounded size; at least one, even if there are no rows."""
    for each in expand(source):
        yield from _tables(each, layout, name, streaming=True, only_ours=False)


def _tables(
    source: Source, layout: Layout, name: str, *, streaming: bool, only_ours: bool
) -> Iterator[Table]:
    if not is_path(source):
        yield _laid_out(_from_memory(source, name), layout, name)
        return
    path = Path(source)
    suffix = format_suffix(path)
    if suffix == ".json":
        raise InputError(f"{path}: JSON is read one object a line; save it so, and name it .jsonl")
    if suffix in _SPREADSHEET_SUFFIXES:
        raise InputError(f"{path}: is a spreadsheet; save the sheet as 'CSV UTF-8'")
    with reading(path), within_memory(path):
        path.stat()
        if not path.is_file():
            raise OSError("not a regular file; save a pipe to a file first")
        if is_delimited(path):
            yield from read_delimited(path, layout, streaming=streaming)
            return
        try:
            if suffix in PARQUET_SUFFIXES:
                pieces = _parquet(path, layout if only_ours else None, streaming)
            else:
                from casmi_spec.io.json_lines import read_json_lines

                pieces = read_json_lines(path, streaming)
            first_row = 1
            for data in pieces:
                yield _laid_out(data, layout, str(path), first_row)
                first_row += data.num_rows
        except MemoryError:
            raise
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise InputError(
                f"{path}: is not readable as {suffix} ({clipped(str(error), 200)}); check that it is whole, "
                "that each column has one type, and that its extension names its format"
            ) from None


def _laid_out(data: pa.Table, layout: Layout, name: str, first_row: int = 1) -> Table:
    renamed = data.rename_columns(layout.resolve(data.column_names, name))
    return Table(
        name,
        renamed.replace_schema_metadata(data.schema.metadata),
        tuple(data.column_names),
        lambda row: f"{name}, row {first_row + row}",
    )


def _from_memory(source: Source, name: str) -> pa.Table:
    try:
        if not hasattr(source, "select_dtypes"):
            return source if isinstance(source, pa.Table) else pa.table(source)
        frame = (
            source.reset_index()
            if any(source.index.names) and not set(source.index.names) & set(source)
            else source
        )
        # A column of mixed Python objects has no Arrow type; as text it reads like its CSV would.
        mixed = [
            column for column, dtype in frame.dtypes.items() if dtype.kind == "O" and _is_mixed(frame[column])
        ]
        return pa.Table.from_pandas(frame.astype(dict.fromkeys(mixed, "string")), preserve_index=False)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(
            f"{name}: a {type(source).__name__} cannot be read as a table ({clipped(str(error), 200)}); "
            "pass a path, a pandas DataFrame or an Arrow table"
        ) from None


def _is_mixed(series: Any) -> bool:
    try:
        pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return True
    return False


def _parquet(path: Path, only: Layout | None, streaming: bool) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(
        pa.BufferReader(open_stream(path).read()) if is_gzipped(path) else path,
        pre_buffer=False,
        buffer_size=_BUFFER_BYTES,
    ) as file:
        names = file.schema_arrow.names
        if only:
            resolved = only.resolve(names, str(path))
            names = [
                name
                for name, ours in zip(names, resolved, strict=True)
                if ours in only.required + only.optional
            ]
        pieces = (
            (pa.Table.from_batches([batch]) for batch in file.iter_batches(_BATCH_ROWS))
            if streaming and file.metadata.num_rows
            else [file.read(names if only else None)]
        )
        for data in pieces:
            # Nothing else checks that a damaged file's text is UTF-8.
            data.validate(full=True)
            yield data
