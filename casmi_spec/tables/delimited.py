"""Reading CSV and its relatives. Every cell stays text until someone asks for a number."""

import csv
import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.files import decoded, is_gzipped, read_head
from casmi_spec.tables.arrow import to_mask
from casmi_spec.tables.header import Header, find_header
from casmi_spec.tables.layout import Layout, NoColumnError
from casmi_spec.tables.table import Table

_BLOCK_BYTES = 2**22


def open_stream(path: Path) -> Any:
    return pa.input_stream(str(path), compression="gzip" if is_gzipped(path) else None)


def read_delimited(path: Path, layout: Layout, *, streaming: bool) -> Iterator[Table]:
    head = read_head(path, limits.HEADER_SEARCH_BYTES)
    raw_lines = head.splitlines(keepends=True)
    if len(head) == limits.HEADER_SEARCH_BYTES and len(raw_lines) > 1:
        raw_lines.pop()
    raw_lines = raw_lines[: limits.HEADER_SEARCH_LINES]
    decoded(b"".join(raw_lines), path)
    header = find_header([decoded(line, path) for line in raw_lines], layout)
    if header is None:
        raise NoColumnError(f"{path}: is empty; it needs a header with {', '.join(layout.required)}")
    names = layout.resolve(header.names, f"{path}:{header.line}")
    header_bytes = sum(map(len, raw_lines[: header.line]))

    def table_of(data: pa.Table, first_row: int) -> Table:
        line_of = partial(_line_of, path, header, first_row)
        table = Table(str(path), data, tuple(header.names), line_of, header.delimiter)
        return _without_blank_rows(table)

    rows_read = 0
    try:
        for data in (
            _parse(path, header, header_bytes, names, streaming) if head[header_bytes:].strip() else ()
        ):
            yield table_of(data, rows_read)
            rows_read += data.num_rows
    except pa.ArrowInvalid as error:
        _explain(path, header, error)
    if not rows_read:
        yield table_of(pa.table({name: pa.nulls(0, pa.string()) for name in names}), 0)


def _parse(path: Path, header: Header, skip: int, names: list[str], streaming: bool) -> Iterator[pa.Table]:
    def blank_rows(row: Any) -> str:
        return "error" if row.text.strip(f" \t{header.delimiter}") else "skip"

    options = {
        "read_options": pa.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        "parse_options": pa.csv.ParseOptions(
            delimiter=header.delimiter, newlines_in_values=True, invalid_row_handler=blank_rows
        ),
        "convert_options": pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    }
    with open_stream(path) as stream:
        stream.read(skip)
        if streaming:
            yield from (pa.Table.from_batches([batch]) for batch in pa.csv.open_csv(stream, **options))
        else:
            yield pa.csv.read_csv(stream, **options)


def _without_blank_rows(table: Table) -> Table:
    """Spreadsheets save an empty row as separators alone."""
    blank = np.ones(len(table), dtype=bool)
    for column in table.data.columns:
        blank &= to_mask(pc.utf8_is_space(column)) | ~to_mask(pc.binary_length(column).cast(pa.bool_()))
        if not blank.any():
            return table
    return table.rows(np.flatnonzero(~blank))


def _open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if is_gzipped(path) else path.open("rb")


def _records(path: Path, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that pyarrow reads, each with its line. Slow: for messages only."""

    def lines() -> Iterator[str]:
        with _open_bytes(path) as stream:
            split = (line for chunk in stream for line in chunk.splitlines(keepends=True))
            for number, line in enumerate(split, start=1):
                if number > header.line:
                    yield decoded(line, path, first_line=number)

    reader = csv.reader(lines(), delimiter=header.delimiter)
    line = header.line + 1
    try:
        for fields in reader:
            if len(fields) == len(header.names) or "".join(fields).strip():
                yield line, fields
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path}:{line}: a cell is huge or its quote is never closed; mend that row"
        ) from None


def _line_of(path: Path, header: Header, first_row: int, row: int) -> int:
    wanted = first_row + row
    return next((line for index, (line, _) in enumerate(_records(path, header)) if index == wanted), 0)


def _explain(path: Path, header: Header, error: Exception) -> NoReturn:
    for line, fields in _records(path, header):
        if len(fields) != len(header.names):
            remedy = (
                f"put a cell that holds {header.delimiter!r} in double quotes"
                if len(fields) > len(header.names)
                else "complete the row or delete it"
            )
            raise InputError(
                f"{path}:{line}: the row has {len(fields)} fields but the header has {len(header.names)} "
                f"({clipped(header.delimiter.join(fields))!r}); {remedy}"
            ) from None
    raise InputError(f"{path}: is not a readable table ({clipped(str(error), 200)})") from None
