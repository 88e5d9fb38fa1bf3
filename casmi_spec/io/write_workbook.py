"""Writing an Excel workbook in which text stays text, under a frozen header with filters.

XlsxWriter makes the workbook with an empty sheet. The rows are then put in as whole columns of XML, which is about
ten times as fast as handing it the cells one by one.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range

from casmi_spec.core.errors import InputError
from casmi_spec.io.arrow import (
    Column,
    as_python_writes,
    from_numpy,
    from_texts,
    joined_texts,
    null_where,
    text_scalar,
    to_floats,
    to_ints,
    to_mask,
)

# Excel's own limits.
_ROWS, _COLUMNS, _CELL_CHARACTERS, _LARGEST_EXACT_INTEGER = 2**20 - 1, 2**14, 2**15 - 1, 10**15 - 1
_NARROWEST, _WIDEST, _ROWS_MEASURED = 8, 45, 200
_SHEET = "xl/worksheets/sheet1.xml"
_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# XML cannot hold these, so a workbook writes them like _x000D_.
_NOT_IN_XML = "".join(chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF))


def write_workbook(batches: Iterable[pa.RecordBatch], names: Sequence[str], file: Path, output: Path) -> None:
    """Write to `file`; `output` is its name in messages. No batch may hold NaN or an infinity."""
    held, n_rows = [], 0
    for batch in batches:
        held.append(batch)
        n_rows += len(batch)
        if n_rows > _ROWS or len(names) > _COLUMNS:
            raise InputError(
                f"{output}: a sheet holds at most {_ROWS:,} rows and {_COLUMNS:,} columns; write .csv or .parquet"
            )
    with (
        zipfile.ZipFile(_empty_workbook(names, held[:1], n_rows)) as empty,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for member in empty.namelist():
            if member != _SHEET:
                book.writestr(member, empty.read(member))
        before, _, after = re.split("</?sheetData>", empty.read(_SHEET).decode())
        extent = f'<dimension ref="{xl_range(0, 0, n_rows, len(names) - 1)}"/>'
        # Some programs cannot open a zip64 archive, so only a sheet that may need it gets one.
        is_huge = (
            sum(10 * batch.nbytes + 80 * len(batch) * len(names) for batch in held) > zipfile.ZIP64_LIMIT
        )
        with book.open(_SHEET, "w", force_zip64=is_huge) as sheet:
            sheet.write(re.sub("<dimension [^>]*>", extent, before).encode())
            sheet.writelines(map(str.encode, _sheet_data(names, held)))
            sheet.write(after.encode())


def _empty_workbook(names: Sequence[str], measured: Sequence[pa.RecordBatch], n_rows: int) -> io.BytesIO:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, name in enumerate(names):
            cells = [cell for batch in measured for cell in batch.column(at)[:_ROWS_MEASURED].to_pylist()]
            lengths = [len(cell) for cell in cells if isinstance(cell, str)]
            # The filter's button covers the end of a heading.
            sheet.set_column(at, at, min(max(_NARROWEST, len(name) + 3, *lengths) + 1, _WIDEST))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, n_rows, len(names) - 1)
        sheet.set_row(0, None, book.add_format({"bold": True}))
    return content


def _sheet_data(names: Sequence[str], batches: Sequence[pa.RecordBatch]) -> Iterator[str]:
    yield "<sheetData>"
    # Style 1 is the workbook's only format, which is bold.
    yield _rows([from_texts([name]) for name in names], 1, style=' s="1"')
    first_row = 2
    for batch in batches:
        yield _rows(batch.columns, first_row)
        first_row += len(batch)
    yield "</sheetData>"


def _rows(columns: Sequence[Column], first_row: int, style: str = "") -> str:
    row = from_numpy(first_row + np.arange(len(columns[0]))).cast(pa.large_string())
    cells = [
        joined_texts(f'<c r="{xl_col_to_name(at)}', row, f'"{style}', _content(column), "</c>")
        for at, column in enumerate(columns)
    ]
    filled = (pc.coalesce(cell, text_scalar("")) for cell in cells)
    return "".join(joined_texts('<row r="', row, '">', *filled, "</row>").to_pylist())


def _content(column: Column) -> Column:
    """For each cell, the end of its opening tag and its value; null for an empty cell."""
    if pa.types.is_boolean(column.type):
        return joined_texts(' t="b"><v>', column.cast(pa.uint8()).cast(pa.large_string()), "</v>")
    if pa.types.is_floating(column.type):
        return joined_texts("><v>", column.cast(pa.float64()).cast(pa.large_string()), "</v>")
    if pa.types.is_integer(column.type):
        digits = column.cast(pa.large_string())
        is_rounded = from_numpy(np.abs(to_floats(column)) > _LARGEST_EXACT_INTEGER)
        return pc.if_else(is_rounded, _text_content(digits), joined_texts("><v>", digits, "</v>"))
    return _text_content(as_python_writes(column))


def _text_content(texts: Column) -> Column:
    texts = pc.utf8_slice_codeunits(texts, 0, _CELL_CHARACTERS)
    if to_mask(pc.match_substring_regex(texts, f"_x|[{_NOT_IN_XML}]")).any():
        texts = pc.replace_substring_regex(texts, "(_x[0-9a-fA-F]{4}_)", r"_x005F\1")
        for character in _NOT_IN_XML:
            texts = pc.replace_substring(texts, character, f"_x{ord(character):04X}_")
    for character, escaped in _XML_ESCAPES.items():
        texts = pc.replace_substring(texts, character, escaped)
    filled = null_where(texts, to_ints(pc.binary_length(texts)) == 0)
    return joined_texts(' t="inlineStr"><is><t xml:space="preserve">', filled, "</t></is>")
