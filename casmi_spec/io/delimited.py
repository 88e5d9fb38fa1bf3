"""Reading CSV and its relatives. Every cell stays text until someone asks for a number."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, clipped, counted
from casmi_spec.core.files import compression_of, decoded, open_bytes, read_head, require_text
from casmi_spec.io.arrow import from_texts, holds_byte, to_ints, to_mask
from casmi_spec.io.header import Header, find_header
from casmi_spec.io.layout import Layout, NoColumnError
from casmi_spec.io.table import Table

_BLOCK_BYTES = 2**20
_CELL_CHARACTERS = 2**24
_BATCH_ROWS = 2**14


def read_delimited(path: Path, layout: Layout, *, streaming: bool) -> Iterator[Table]:
    head = read_head(path, limits.HEADER_SEARCH_BYTES)
    require_text(head, path)
    raw_lines = head.splitlines(keepends=True)
    if len(head) == limits.HEADER_SEARCH_BYTES and len(raw_lines) > 1:
        raw_lines.pop()
    raw_lines = raw_lines[: limits.HEADER_SEARCH_LINES]
    lines = (decoded(line, path, number) for number, line in enumerate(raw_lines, start=1))
    header = find_header(lines, layout)
    if header is None:
        raise NoColumnError(f"{path}: is empty; it needs a header with {', '.join(layout.required)}")
    names = layout.resolve(header.names, f"{path}:{header.line}")
    header_bytes = sum(map(len, raw_lines[: header.line]))

    def table_of(data: pa.Table, first_row: int) -> Table:
        place = partial(_place, path, header, first_row, None if streaming else data.num_rows)
        table = Table(str(path), data, tuple(header.names), place, header.delimiter)
        if header.quoted and header.delimiter == "\t":
            _require_no_swallowed_row(table)
        return _without_blank_rows(table)

    empty = pa.table({name: pa.nulls(0, pa.string()) for name in names})
    pieces = _pieces(path, header, header_bytes, names, streaming)
    rows_read, last_cell = 0, ""
    for data in pieces if streaming else [pa.concat_tables([empty, *pieces])]:
        if data.num_rows:
            yield table_of(data, rows_read)
            rows_read, last_cell = rows_read + data.num_rows, data.column(len(names) - 1)[-1].as_py()
    if not rows_read:
        yield table_of(empty, 0)
    if "\n" in last_cell or "\r" in last_cell:
        # pyarrow lets an open quote in the last column swallow the rest of the file.
        deque(_records(path, header), maxlen=0)


def _pieces(path: Path, header: Header, skip: int, names: list[str], streaming: bool) -> Iterator[pa.Table]:
    options = {
        "read_options": pa.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        "parse_options": pa.csv.ParseOptions(
            delimiter=header.delimiter,
            quote_char='"' if header.quoted else False,
            newlines_in_values=header.quoted,
        ),
        "convert_options": pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    }
    rows_read = 0
    try:
        with pa.input_stream(str(path), compression_of(path)) as stream:
            stream.read(skip)
            if not streaming:
                yield pa.csv.read_csv(stream, **options)
                return
            for batch in pa.csv.open_csv(stream, **options):
                yield pa.Table.from_batches([batch])
                rows_read += batch.num_rows
    except pa.ArrowInvalid:
        # The slow reader passes over a line of spaces, and names the line of anything worse. pyarrow could call
        # back for such rows, but a Python callback in its threads can abort the process at exit.
        rest = islice(_records(path, header), rows_read, None)
        while rows := [fields for _, fields in islice(rest, _BATCH_ROWS)]:
            yield pa.table([from_texts(cells).cast(pa.string()) for cells in zip(*rows, strict=True)], names)


def _require_no_swallowed_row(table: Table) -> None:
    """Many programs write tabs and never escape a quote. Two stray quotes then make one cell of several rows."""
    for column in table.data.itercolumns():
        if holds_byte(column, b"\t"):
            swallows = to_mask(pc.match_substring_regex(column, r"(?s)\t.*[\r\n]|[\r\n].*\t"))
            if swallows.any():
                raise InputError(
                    f"{table.where(int(swallows.argmax()))}: a cell opens with a quote that is closed only in a "
                    "later row, so the rows between would be lost; delete that quote"
                )


def _without_blank_rows(table: Table) -> Table:
    """Spreadsheets save an empty row as separators alone."""
    blank = np.ones(len(table), dtype=bool)
    for column in table.data.itercolumns():
        blank &= to_mask(pc.utf8_is_space(column)) | (to_ints(pc.binary_length(column)) == 0)
        if not blank.any():
            return table
    return table.rows(np.flatnonzero(~blank))


def _records(path: Path, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows, as pyarrow counts them, each with its line. Slow."""
    ran_out = False

    def lines() -> Iterator[str]:
        nonlocal ran_out
        with open_bytes(path) as stream:
            split = (line for chunk in stream for line in chunk.splitlines(keepends=True))
            for number, line in enumerate(split, start=1):
                if number > header.line:
                    yield decoded(line, path, first_line=number)
        ran_out = True

    reader = csv.reader(
        lines(), delimiter=header.delimiter, quoting=csv.QUOTE_MINIMAL if header.quoted else csv.QUOTE_NONE
    )
    while True:
        line = header.line + reader.line_num + 1
        usual_limit = csv.field_size_limit(_CELL_CHARACTERS)
        try:
            fields = next(reader, None)
        except csv.Error:
            raise InputError(
                f"{path}:{line}: a cell is huge or its quote is never closed; mend that row"
            ) from None
        finally:
            csv.field_size_limit(usual_limit)
        if fields is None:
            return
        if ran_out:
            raise InputError(f"{path}:{line}: a quote is opened and never closed; close it or delete it")
        if len(fields) == len(header.names):
            yield line, fields
        elif "".join(fields).strip():
            raise _ragged(f"{path}:{line}", header, fields)


def _ragged(where: str, header: Header, fields: list[str]) -> InputError:
    remedy = (
        f"put a cell that holds {header.delimiter!r} in double quotes"
        if len(fields) > len(header.names)
        else "complete the row or delete it"
    )
    return InputError(
        f"{where}: the row has {counted(len(fields), 'field')} but the header has {len(header.names)} "
        f"({clipped(header.delimiter.join(fields))!r}); {remedy}"
    )


def _place(path: Path, header: Header, first_row: int, n_rows: int | None, row: int) -> str:
    """`n_rows` is that of the whole file, if it is known."""
    # In most files each row is one line, and counting the lines is far quicker than parsing them.
    if n_rows is not None and _n_lines(path) == header.line + n_rows:
        return f"{path}:{header.line + row + 1}"
    later = islice(_records(path, header), first_row + row, None)
    return next((f"{path}:{line}" for line, _ in later), str(path))


def _n_lines(path: Path) -> int:
    with open_bytes(path) as stream:
        return sum(1 for _ in stream)
