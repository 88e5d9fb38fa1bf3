"""Rows as CSV text."""

import csv
from collections.abc import Iterable, Sequence
from types import SimpleNamespace


def csv_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    lines: list[str] = []
    # The writer quotes the characters of its line ending, so it is given both and the ending is shortened after.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter, lineterminator="\r\n").writerows(
        rows
    )
    return "".join(line[:-2] + "\n" for line in lines)
