"""The one way in for tables: delimited text, Parquet, Feather, JSON Lines, workbooks and tables in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from casmi_spec.core.errors import InputError
from casmi_spec.core.file_kinds import kind_by_suffix
from casmi_spec.core.files import format_suffix, reading, unreadable_as
from casmi_spec.io.columnar import read_feather, read_parquet
from casmi_spec.io.delimited import read_delimited
from casmi_spec.io.frames import from_memory, with_plain_types
from casmi_spec.io.layout import Layout, NoColumnError
from casmi_spec.io.source import (
    FEATHER_SUFFIXES,
    PARQUET_SUFFIXES,
    WORKBOOK_SUFFIXES,
    OneSource,
    Source,
    expand,
    is_delimited,
    is_path,
)
from casmi_spec.io.table import Table, stacked


@contextmanager
def within_memory(name: object) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(f"{name}: does not fit in memory; split it, or use a larger machine") from None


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
    source: OneSource, layout: Layout, name: str, *, streaming: bool, only_ours: bool
) -> Iterator[Table]:
    if not is_path(source):
        yield _laid_out(from_memory(source, name), layout, name)
        return
    path = Path(source)
    with reading(path), within_memory(path):
        path.stat()
        if not path.is_file():
            raise OSError("not a regular file; save a pipe to a file first")
        if is_delimited(path):
            yield from _from_text(path, layout, streaming)
        elif format_suffix(path) in WORKBOOK_SUFFIXES:
            from casmi_spec.io.workbook import read_workbook

            yield read_workbook(path, layout)
        elif format_suffix(path) == ".zip":
            yield from _from_zip(path, layout, streaming, only_ours)
        else:
            yield from _from_typed(path, layout, streaming, only_ours)


def _from_text(path: Path, layout: Layout, streaming: bool) -> Iterator[Table]:
    try:
        yield from read_delimited(path, layout, streaming=streaming)
    except InputError as error:
        if kind := kind_by_suffix(format_suffix(path)):
            refusal = NoColumnError if isinstance(error, NoColumnError) else InputError
            raise refusal(f"{path}: is {kind[0]}, which is not read as a table; {kind[1]}") from None
        raise


def _from_zip(path: Path, layout: Layout, streaming: bool, only_ours: bool) -> Iterator[Table]:
    from casmi_spec.io.archive import only_file

    with only_file(path) as file:
        name, first_row = str(path / file.name), 1
        for table in _tables(file, layout, name, streaming=streaming, only_ours=only_ours):
            # The unpacked file is gone by the time that a line would be looked up in it.
            yield replace(table, name=name, place=partial(_numbered_row, name, first_row))
            first_row += len(table)


def _from_typed(path: Path, layout: Layout, streaming: bool, only_ours: bool) -> Iterator[Table]:
    try:
        if format_suffix(path) in PARQUET_SUFFIXES:
            pieces = read_parquet(path, layout if only_ours else None, streaming)
        elif format_suffix(path) in FEATHER_SUFFIXES:
            pieces = read_feather(path, streaming)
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
        raise unreadable_as(path, error) from None


def _laid_out(data: pa.Table, layout: Layout, name: str, first_row: int = 1) -> Table:
    renamed = with_plain_types(data).rename_columns(layout.resolve(data.column_names, name))
    return Table(
        name,
        renamed.replace_schema_metadata(data.schema.metadata),
        tuple(data.column_names),
        partial(_numbered_row, name, first_row),
    )


def _numbered_row(name: str, first_row: int, row: int) -> str:
    return f"{name}, row {first_row + row}"
