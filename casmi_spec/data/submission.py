"""A submission, read exactly as the contest reads it. Nothing is forgiven here; `audit` names the causes."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import EncodingError, PathLike, format_suffix, read_text, write_text
from casmi_spec.io.csv_text import csv_text
from casmi_spec.io.nulls import NULL_WORDS

SubmissionSource = Any
"""A path, a pandas or Arrow table, or a mapping from id to guesses."""

ID, SMILES = "molecule_id", "smiles"
# Valid, so the row is accepted, and never a molecule's answer, so it cannot score by luck.
FALLBACK_GUESS = "[He]"
# Listed here because `tables.read` loads Arrow, which a plain audit does without.
_NOT_TEXT_TABLES = (".parquet", ".pq", ".jsonl", ".ndjson", ".xlsx", ".xls", ".ods")


class Row(NamedTuple):
    line: int
    fields: list[str]


class SubmissionRow(NamedTuple):
    line: int
    molecule_id: str
    cell: str
    guesses: list[str]


def split_guesses(cell: str) -> list[str]:
    return [guess for piece in cell.split(";") if (guess := piece.strip())]


@dataclass(frozen=True)
class Submission:
    name: str
    text: str
    header: Row
    rows: list[Row]
    unclosed_quote: int | None = None
    """The line of a quote that swallows the rest of the file."""
    encoding_error: EncodingError | None = None

    @cached_property
    def entries(self) -> list[SubmissionRow]:
        """One for each row; none if a required column is absent. A cell past the row's end is empty."""
        if ID not in self.header.fields or SMILES not in self.header.fields:
            return []
        columns = self.header.fields.index(ID), self.header.fields.index(SMILES)
        entries = []
        for line, fields in self.rows:
            molecule, cell = (fields[column] if column < len(fields) else "" for column in columns)
            entries.append(
                SubmissionRow(line, molecule, cell, [] if cell in NULL_WORDS else split_guesses(cell))
            )
        return entries

    def lists(self) -> dict[str, list[str]]:
        return {entry.molecule_id: entry.guesses for entry in self.entries}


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


def _is_columns(source: Mapping[object, object]) -> bool:
    """Either name will do, so that a table with the other misnamed is not taken for a mapping of ids."""
    return any(str(name).strip().lower() in (ID, SMILES) for name in source)


def _cell_of(guesses: object) -> object:
    """A None in a list, where a generator made no structure, is an invalid guess and keeps its rank."""
    if isinstance(guesses, str) or not isinstance(guesses, Iterable):
        return guesses
    return ";".join(map(str, guesses))


def read_submission(source: SubmissionSource) -> Submission:
    """Anything but a CSV file is judged as the CSV file that it would be saved as."""
    if isinstance(source, Submission):
        return source
    is_file = isinstance(source, str | os.PathLike)
    name = os.fspath(source) if is_file else "submission"
    if isinstance(source, Mapping) and not _is_columns(source):
        cells = ((molecule, _cell_of(guesses)) for molecule, guesses in source.items())
        return parse_submission(csv_text([(ID, SMILES), *cells]), name)
    if not is_file or format_suffix(Path(source)) in _NOT_TEXT_TABLES:
        from casmi_spec.io.layout import Layout
        from casmi_spec.io.read import read_table

        table = read_table(source, Layout(()), name)
        rows = zip(*(column.to_pylist() for column in table.data.columns), strict=True)
        return parse_submission(csv_text([table.written_names, *rows]), name)
    try:
        return parse_submission(read_text(Path(source), limits.SUBMISSION_BYTES), name)
    except EncodingError as error:
        return Submission(name, "", Row(1, []), [], encoding_error=error)


def write_submission(
    lists: Mapping[str, Sequence[str]], output: PathLike, inputs: Iterable[object] = ()
) -> None:
    """A molecule with no guess gets the fallback, since the contest rejects an empty row."""
    if unusable := [molecule for molecule in lists if molecule in NULL_WORDS]:
        raise InputError(f"the contest would read the id {examples(unusable)} as a missing value; rename it")
    if format_suffix(Path(output)) in (*_NOT_TEXT_TABLES, ".tsv"):
        raise InputError(f"{output}: a submission is a CSV file; name it .csv")
    rows = ((molecule, ";".join(guesses) or FALLBACK_GUESS) for molecule, guesses in lists.items())
    write_text(output, csv_text([(ID, SMILES), *rows]), inputs)
