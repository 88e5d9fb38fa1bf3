"""What a file that the contest cannot read was meant to be. The auditor names it; repair uses it."""

import io
import re
from dataclasses import dataclass

from casmi_spec.core import limits
from casmi_spec.data.submission import ID, SMILES, Submission, parse_submission
from casmi_spec.io.header import find_header
from casmi_spec.io.layout import Layout, normal_name

_SEPARATOR_NAMES = {";": "semicolons", "\t": "tabs", "|": "'|'"}
_WIDE = re.compile(r"(?:smiles|guess|candidate|rank|top)(\d{1,4})")


@dataclass(frozen=True)
class Shape:
    submission: Submission
    """Parsed with the separator and from the line that were meant."""
    id_column: int
    guess_columns: list[int]
    mistakes: list[str]


def intended_shape(submission: Submission) -> Shape | None:
    mistakes = []
    if ID not in submission.header.fields:
        head = io.StringIO(submission.text, newline="").readlines(limits.HEADER_SEARCH_BYTES)
        header = find_header(head, Layout((ID,)))
        if header is None:
            return None
        if header.delimiter != ",":
            mistakes.append(f"the columns are separated by {_SEPARATOR_NAMES[header.delimiter]}, not commas")
        if header.line != submission.header.line:
            mistakes.append(f"the header is on line {header.line}, below other text")
        submission = parse_submission(submission.text, submission.name, header.delimiter, header.line)
    written = submission.header.fields
    normal = [normal_name(name) for name in written]

    def column(ours: str) -> int | None:
        if ours in written:
            return written.index(ours)
        if normal_name(ours) not in normal:
            return None
        index = normal.index(normal_name(ours))
        cause = "is in capitals or mixed case" if written[index].lower() == ours else "is spelled differently"
        mistakes.append(f"the name {written[index]!r} {cause}, and must be exactly {ours!r}")
        return index

    id_column, guess_column = column(ID), column(SMILES)
    wide = sorted(
        (int(match[1]), index) for index, name in enumerate(normal) if (match := _WIDE.fullmatch(name))
    )
    if id_column is None or (guess_column is None and not wide):
        return None
    if guess_column is not None:
        return Shape(submission, id_column, [guess_column], mistakes)
    first, last = written[wide[0][1]], written[wide[-1][1]]
    mistakes.append(f"the guesses are in wide columns ({first} to {last}), not joined by ';' in one cell")
    return Shape(submission, id_column, [index for _, index in wide], mistakes)
