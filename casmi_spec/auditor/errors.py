"""The checks for which the contest rejects a file. None needs chemistry."""

from collections import Counter
from collections.abc import Iterator, Sequence

from casmi_spec.auditor.findings import Finding, finding
from casmi_spec.auditor.shape import intended_shape
from casmi_spec.core.errors import examples
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.submission import ID, SMILES, Submission
from casmi_spec.io.nulls import NULL_WORDS


def rejections(submission: Submission, profile: MetricProfile) -> Iterator[Finding]:
    if error := submission.encoding_error:
        yield finding("wrong-encoding", error.problem, error.remedy, error.line)
        return
    yield from _missing_columns(submission)
    if line := submission.unclosed_quote:
        yield finding("unclosed-quote", "a quote is never closed", "close it or remove it", line)
    elif not submission.rows:
        yield finding(
            "no-rows", "the file has no rows", "write one row for each molecule", submission.header.line
        )
    yield from _row_errors(submission, profile)


def _missing_columns(submission: Submission) -> Iterator[Finding]:
    header = submission.header
    if missing := [name for name in (ID, SMILES) if name not in header.fields]:
        shape = intended_shape(submission)
        if shape and shape.mistakes:
            cause, remedy = "; ".join(shape.mistakes), "--fix writes it in the contest's form"
        else:
            cause = f"the header has {examples(header.fields, 6)}" if header.fields else "the file is empty"
            remedy = f"start the file with the line {ID},{SMILES}"
        yield finding("missing-column", f"no column {' or '.join(missing)}: {cause}", remedy, header.line)


def _row_errors(submission: Submission, profile: MetricProfile) -> Iterator[Finding]:
    entries, width = submission.entries, len(submission.header.fields)
    uses = Counter(entry.molecule_id for entry in entries)
    one_row_a_guess = max(uses.values(), default=0) > 1 and all(len(entry.guesses) <= 1 for entry in entries)
    first_line: dict[str, int] = {}
    for (line, molecule, cell, guesses), row in zip(entries, submission.rows, strict=False):
        if len(row.fields) > width:
            message = (
                f"the row has {len(row.fields)} fields but the header has {width}, which would shift its "
                "columns; are guesses joined by commas?"
            )
            yield finding("extra-fields", message, "join guesses with ';' (--fix does this)", line, molecule)
        if molecule in NULL_WORDS:
            yield finding(
                "null-cell", _null(ID, molecule), "give the id, or delete the row", line, molecule or None
            )
        elif first_line.setdefault(molecule, line) != line:
            cause = "; the file has one row for each guess" if one_row_a_guess else ""
            message = f"the id is also on line {first_line[molecule]}{cause}"
            yield finding(
                "repeated-id", message, "write one row for each molecule (--fix merges them)", line, molecule
            )
        if cell in NULL_WORDS and not guesses:
            yield finding(
                "null-cell", _null(SMILES, cell), "give at least one guess (--fix does this)", line, molecule
            )
        elif not guesses:
            message = "the cell has only separators and spaces"
            yield finding("no-guesses", message, "give at least one guess (--fix does this)", line, molecule)
        elif profile.longer_lists_rejected and len(guesses) > profile.cutoff:
            message = f"the row has {len(guesses)} guesses"
            remedy = f"keep the best {profile.cutoff} (--fix does this)"
            yield finding("too-many-guesses", message, remedy, line, molecule, profile.cutoff + 1)


def _null(column: str, cell: str) -> str:
    return f"{column} is {cell!r}, which is read as no value" if cell else f"{column} is empty"


def near_ids(unknown: Sequence[str], missing: Sequence[str]) -> dict[str, str]:
    """For an unknown id, the one missing id that differs from it only in case or spaces."""
    loose = Counter(molecule.strip().casefold() for molecule in missing)
    meant = {molecule.strip().casefold(): molecule for molecule in missing}
    return {molecule: meant[near] for molecule in unknown if loose[near := molecule.strip().casefold()] == 1}


def id_mismatches(submission: Submission, ids: Sequence[str]) -> Iterator[Finding]:
    if not submission.entries:
        return
    expected = set(ids)
    excused = expected | NULL_WORDS
    unknown = [entry for entry in submission.entries if entry.molecule_id not in excused]
    missing = sorted(expected.difference(submission.lists()))
    meant = near_ids([entry.molecule_id for entry in unknown], missing)
    for line, molecule, *_ in unknown:
        hint = f"; it differs from {meant[molecule]!r} only in case or spaces" if molecule in meant else ""
        message = f"{molecule!r} is not among the expected ids{hint}"
        yield finding(
            "unknown-id", message, "correct the id or delete the row (--fix does this)", line, molecule
        )
    for molecule in missing:
        yield finding(
            "missing-id", "the file has no row for it", "add a row (--fix does this)", None, molecule
        )
