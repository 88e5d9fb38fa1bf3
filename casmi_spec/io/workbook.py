"""Reading a sheet of an Excel or OpenDocument workbook. Every cell becomes text, as it would in a CSV file."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import open_bytes, unreadable_as
from casmi_spec.io.arrow import from_texts
from casmi_spec.io.layout import Layout, NoColumnError
from casmi_spec.io.table import Table

_Rows = list[tuple[int, Sequence[object]]]
"""The rows that are not empty, each with its number in the sheet."""


def read_workbook(path: Path, layout: Layout) -> Table:
    """The one sheet that has the layout's columns."""
    sheets = {name: rows for name, rows in _sheets(path).items() if rows}
    if not sheets:
        raise NoColumnError(f"{path}: is empty; it needs a header with {', '.join(layout.required)}")
    headers = {name: _header(rows, layout) for name, rows in sheets.items()}
    missing = {name: len(layout.missing(_texts(sheets[name][index][1]))) for name, index in headers.items()}
    if len(fitting := [name for name in sheets if not missing[name]]) > 1:
        raise InputError(
            f"{path}: the sheets {examples(fitting, 9)} could each be the table; save the one that you mean "
            "as a file of its own"
        )
    sheet = min(sheets, key=missing.__getitem__)
    (line, heading), *rows = sheets[sheet][headers[sheet] :]
    used = [at for at, name in enumerate(heading) if name != "" or any(cells[at] != "" for _, cells in rows)]
    written = _texts(heading[at] for at in used)
    names = layout.resolve(written, f"{path}, sheet {sheet!r}, row {line}")
    columns = [from_texts(_texts([cells[at] for _, cells in rows])) for at in used]
    lines = np.array([number for number, _ in rows])
    return Table(
        str(path),
        pa.table(columns, names),
        tuple(written),
        lambda row: f"{path}, sheet {sheet!r}, row {lines[row]}",
    )


def _sheets(path: Path) -> dict[str, _Rows]:
    with open_bytes(path) as stream:
        content = stream.read(limits.WORKBOOK_BYTES + 1)
    if max(len(content), _unpacked_size(content)) > limits.WORKBOOK_BYTES:
        raise _too_large(path, f"{limits.WORKBOOK_BYTES >> 30} GiB, unpacked,")
    sheets, n_cells = {}, 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            n_cells += (last_row + 1) * (last_column + 1)
            if n_cells > limits.WORKBOOK_CELLS:
                raise _too_large(path, f"{limits.WORKBOOK_CELLS:,} cells, empty ones included,")
            sheets[name] = _filled(sheet.to_python(skip_empty_area=False))
    except CalamineError as error:
        raise unreadable_as(path, error) from None
    return sheets


def _unpacked_size(content: bytes) -> int:
    """Every kind of workbook but `.xls` is a zip archive."""
    try:
        return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        return 0


def _too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path}: is over the limit of {limit} for a workbook; save the table as CSV")


def _filled(rows: Sequence[Sequence[object]]) -> _Rows:
    return [(number, row) for number, row in enumerate(rows, start=1) if any(map(str.strip, map(str, row)))]


def _texts(cells: Iterable[object]) -> list[str]:
    # A workbook has no integers, so the id 7 arrives as 7.0.
    return [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in cells]


def _header(rows: _Rows, layout: Layout) -> int:
    """The first row that has our columns, or else the nearest miss."""
    missing = [len(layout.missing(_texts(cells))) for _, cells in rows[: limits.HEADER_SEARCH_LINES]]
    return missing.index(min(missing))
