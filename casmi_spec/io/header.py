"""Finding the header of a text table: the first line that, under some separator, has our columns."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from casmi_spec.core import limits
from casmi_spec.io.layout import Layout

DELIMITERS = (",", "\t", ";", "|")


@dataclass(frozen=True)
class Header:
    line: int
    """From 1."""
    delimiter: str
    names: list[str]
    quoted: bool


def _fields(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def find_header(lines: Iterable[str], layout: Layout) -> Header | None:
    """The header, or the nearest miss for the layout to complain about; None if every line is blank."""
    nearest: tuple[tuple[int, int], Header] | None = None
    for number, line in enumerate(islice(lines, limits.HEADER_SEARCH_LINES), start=1):
        for delimiter in DELIMITERS if line.strip() else ():
            header = Header(
                number, delimiter, _fields(line, delimiter), layout.quoted_tabs or delimiter != "\t"
            )
            missing = len(layout.missing(header.names))
            if not missing:
                return header
            distance = (missing, -len(header.names) if number == 1 else 0)
            if nearest is None or distance < nearest[0]:
                nearest = distance, header
    return nearest[1] if nearest else None
