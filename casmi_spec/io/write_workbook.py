"""Writing an Excel workbook in which text stays text, under a frozen header with filters."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from casmi_spec.core.errors import InputError

# Excel's own limits.
_ROWS, _COLUMNS, _CELL_CHARACTERS, _LARGEST_EXACT_INTEGER = 2**20 - 1, 2**14, 2**15 - 1, 10**15 - 1
_NARROWEST, _WIDEST, _ROWS_MEASURED = 8, 45, 200


def write_workbook(batches: Iterable[pa.RecordBatch], names: Sequence[str], file: Path, output: Path) -> None:
    """Write to `file`; `output` is its name in messages. No batch may hold NaN or an infinity."""
    try:
        with TemporaryDirectory(prefix="casmi-spec-") as scratch:
            book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
            with book:
                _fill(book, batches, names, output)
    except FileCreateError as error:
        raise error.args[0] from None


def _fill(book: Any, batches: Iterable[pa.RecordBatch], names: Sequence[str], output: Path) -> None:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    for column, name in enumerate(names):
        _write_text(sheet, 0, column, name, bold)
    last_row = 0
    for batch in batches:
        if last_row + len(batch) > _ROWS or len(names) > _COLUMNS:
            raise InputError(
                f"{output}: a sheet holds at most {_ROWS:,} rows and {_COLUMNS:,} columns; write .csv or .parquet"
            )
        columns = [column.to_pylist() for column in batch.columns]
        if not last_row:
            _set_widths(sheet, names, columns)
        writers = [_writer(sheet, column.type) for column in batch.columns]
        for cells in zip(*columns, strict=True):
            last_row += 1
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    writers[column](last_row, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, last_row, len(names) - 1)


def _writer(sheet: Any, kind: Any) -> Callable[[int, int, Any], object]:
    """Never `sheet.write`, which takes text for a formula or a link."""

    def text(row: int, column: int, cell: object) -> None:
        _write_text(sheet, row, column, str(cell))

    def integer(row: int, column: int, cell: int) -> None:
        (sheet.write_number if abs(cell) <= _LARGEST_EXACT_INTEGER else text)(row, column, cell)

    if pa.types.is_integer(kind):
        return integer
    typed: Callable[[int, int, Any], object] = sheet.write_number
    if pa.types.is_boolean(kind):
        typed = sheet.write_boolean
    return typed if pa.types.is_boolean(kind) or pa.types.is_floating(kind) else text


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    # XlsxWriter takes text between these tags for its own markup, and would not escape it.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:_CELL_CHARACTERS])
    else:
        sheet.write_string(row, column, text[:_CELL_CHARACTERS], style)


def _set_widths(sheet: Any, names: Sequence[str], columns: Sequence[Sequence[object]]) -> None:
    for column, (name, cells) in enumerate(zip(names, columns, strict=True)):
        lengths = [len(cell) for cell in cells[:_ROWS_MEASURED] if isinstance(cell, str)]
        # The filter's button covers the end of a heading.
        sheet.set_column(column, column, min(max(_NARROWEST, len(name) + 3, *lengths) + 1, _WIDEST))
