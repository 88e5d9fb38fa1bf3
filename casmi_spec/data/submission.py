"""A submission, read exactly as the contest reads it. Nothing is forgiven here; `audit` names the causes."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, clipped, examples
from casmi_spec.core.file_kinds import kind_by_suffix
from casmi_spec.core.files import (
    EncodingError,
    PathLike,
    format_suffix,
    read_text,
    require_suffix,
    write_text,
)
from casmi_spec.core.profiles import CASMI26, MetricProfile
from casmi_spec.io.csv_text import csv_text
from casmi_spec.io.nulls import NULL_WORDS
from casmi_spec.io.source import Source, is_delimited, is_path

ID, SMILES = "molecule_id", "smiles"
# Valid, so the row is accepted, and never a molecule's answer, so it cannot score by luck.
FALLBACK_GUESS = "[He]"
_CONTAINERS = (list, tuple, dict, set)


class Row(NamedTuple):
    line: int
    fields: list[str]

    def cell(self, column: int) -> str:
        """Empty past the row's end."""
        return self.fields[column] if column < len(self.fields) else ""


class SubmissionRow(NamedTuple):
    line: int
    molecule_id: str
    cell: str
    guesses: list[str]


def split_guesses(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split(";"))))


@dataclass(frozen=True)
class Submission:
    name: str
    text: str
    header: Row
    rows: list[Row]
    unclosed_quote: int | None = None
    """The line of a quote that swallows the rest of the file."""
    encoding_error: EncodingError | None = None
    failed_guess_keeps_slot: bool = False
    """If so, an empty guess before the last stays in the list, and a row may have only failed guesses."""

    @cached_property
    def entries(self) -> list[SubmissionRow]:
        """One for each row; none if a required column is absent."""
        if ID not in self.header.fields or SMILES not in self.header.fields:
            return []
        columns = self.header.fields.index(ID), self.header.fields.index(SMILES)
        entries = []
        for row in self.rows:
            molecule, cell = map(row.cell, columns)
            entries.append(SubmissionRow(row.line, molecule, cell, self._guesses(cell)))
        return entries

    def _guesses(self, cell: str) -> list[str]:
        if self.failed_guess_keeps_slot:
            return [piece.strip() for piece in cell.rstrip("; \t\r\n").split(";")]
        return [] if cell in NULL_WORDS else split_guesses(cell)

    def lists(self) -> dict[str, list[str]]:
        return {entry.molecule_id: entry.guesses for entry in self.entries}


SubmissionSource: TypeAlias = Source | Mapping[Any, Any] | Submission
"""A path, a table in memory, or a mapping from id to guesses."""


def parse_submission(text: str, name: str, delimiter: str = ",", header_line: int = 1) -> Submission:
    lines = io.StringIO(text, newline="").readlines()
    # An open quote is found by whether it swallows one more line.
    reader = csv.reader([*lines[header_line - 1 :], "\n"], delimiter=delimiter)
    rows, line, unclosed = [], header_line, None
    previous_limit = csv.field_size_limit(limits.SUBMISSION_BYTES)
    try:
        for fields in reader:
            next_line = header_line + reader.line_num
            if line <= len(lines) and next_line > len(lines) + 1:
                unclosed = line
            elif line <= len(lines) and lines[line - 1].strip(" \t\r\n"):
                rows.append(Row(line, fields))
            line = next_line
    finally:
        csv.field_size_limit(previous_limit)
    return Submission(name, text, rows[0] if rows else Row(1, []), rows[1:], unclosed)


def _is_columns(source: Mapping[Any, object]) -> bool:
    """Either name will do, so that a table with the other misnamed is not taken for a mapping of ids."""
    return any(str(name).strip().lower() in (ID, SMILES) for name in source)


def _cell_of(guesses: object) -> object:
    """A None in a list, where a generator made no structure, is an invalid guess and keeps its rank."""
    if isinstance(guesses, str | bytes) or not isinstance(guesses, Iterable):
        return guesses.decode(errors="replace") if isinstance(guesses, bytes) else guesses
    return ";".join(map(str, guesses))


def _require_plain_lists(cells: Iterable[object], name: str) -> None:
    """As text, a pair such as `("CCO", 0.9)` would score 0, and a set would have no fixed order."""
    for cell in cells:
        holds_records = isinstance(cell, list | tuple) and not set(map(type, cell)).isdisjoint(_CONTAINERS)
        if holds_records or isinstance(cell, set | frozenset):
            raise InputError(
                f"{name}: {clipped(repr(cell))} is not a list of SMILES; give each molecule's guesses as plain "
                "texts, best first"
            )


def read_submission(source: SubmissionSource, profile: MetricProfile = CASMI26) -> Submission:
    """Anything but a CSV file is judged as the CSV file that it would be saved as, with lists joined by ';'."""
    return replace(_read(source), failed_guess_keeps_slot=profile.failed_guess_keeps_slot)


def _read(source: SubmissionSource) -> Submission:
    if isinstance(source, Submission):
        return source
    if isinstance(source, Mapping) and not _is_columns(source):
        _require_plain_lists(source.values(), "submission")
        cells = ((molecule, _cell_of(guesses)) for molecule, guesses in source.items())
        return parse_submission(csv_text([(ID, SMILES), *cells]), "submission")
    if not is_path(source):
        return _from_table(source, "submission")
    path, name = Path(source), os.fspath(source)
    if format_suffix(path) == ".zip":
        from casmi_spec.io.archive import only_file

        with only_file(path) as file:
            return replace(_read(file), name=name)
    if not is_delimited(path):
        return _from_table(path, name)
    if kind := kind_by_suffix(format_suffix(path)):
        raise InputError(f"{name}: is {kind[0]}, which is not read as a submission; {kind[1]}")
    try:
        return parse_submission(read_text(path, limits.SUBMISSION_BYTES), name)
    except EncodingError as error:
        return Submission(name, "", Row(1, []), [], encoding_error=error)


def _from_table(source: Source, name: str) -> Submission:
    # Imported here so that a plain audit starts without Arrow.
    from casmi_spec.io.layout import Layout
    from casmi_spec.io.read import read_table

    table = read_table(source, Layout(()), name)
    if SMILES in table:
        _require_plain_lists(table.data[SMILES].to_pylist(), name)
    columns = ([_cell_of(cell) for cell in column.to_pylist()] for column in table.data.columns)
    return parse_submission(csv_text([table.written_names, *zip(*columns, strict=True)]), name)


def require_submission_name(output: PathLike | None) -> None:
    require_suffix(output, (".csv",), "a submission is a CSV file")


def write_submission(
    lists: Mapping[str, Sequence[str]], output: PathLike, inputs: Iterable[object] = ()
) -> None:
    """A molecule with no guess gets the fallback, since the contest rejects an empty row."""
    if unusable := [molecule for molecule in lists if molecule in NULL_WORDS]:
        raise InputError(f"the contest would read the id {examples(unusable)} as a missing value; rename it")
    require_submission_name(output)
    rows = ((molecule, ";".join(guesses) or FALLBACK_GUESS) for molecule, guesses in lists.items())
    write_text(output, csv_text([(ID, SMILES), *rows]), inputs)
