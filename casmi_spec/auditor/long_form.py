"""Putting in order the rows of a file that has one row for each guess."""

from hashlib import sha256
from math import inf, isnan

from casmi_spec.auditor.shape import Shape
from casmi_spec.core.errors import InputError, clipped, examples
from casmi_spec.data.names import CHANNEL_NAMES, SCORE_NAMES, named_among, score_columns
from casmi_spec.data.submission import Row
from casmi_spec.io.nulls import NULL_WORDS


def in_rank_order(shape: Shape) -> list[Row]:
    """A rank or score column decides, if there is one. Its ties go by a hash, because row order may leak."""
    rows, header = shape.submission.rows, shape.submission.header.fields
    if len({row.cell(shape.id_column) for row in rows}) == len(rows):
        return rows
    _require_one_channel(shape)
    ranks = named_among(header, ["rank"])
    found = (
        ranks or named_among(header, ["score"]) or named_among(header, SCORE_NAMES) + score_columns(header)
    )
    if len(found) > 1:
        raise _refusal(shape, f"{examples(found)} could each give the order; name one of them 'score'")
    if not found:
        return rows
    declared = [header.index(name) for name in named_among(header, ["lower_is_better"])]
    rising = ranks or any(
        row.cell(at).strip().lower() in ("true", "yes", "1") for row in rows for at in declared
    )
    column, sign = header.index(found[0]), 1 if rising else -1
    hashed = sorted(rows, key=lambda row: sha256(row.cell(shape.guess_columns[0]).encode()).digest())
    return sorted(hashed, key=lambda row: _sort_value(shape, row, column, sign))


def _require_one_channel(shape: Shape) -> None:
    header = shape.submission.header.fields
    for name in named_among(header, ["channel", *CHANNEL_NAMES]):
        listed = {(row.cell(shape.id_column), row.cell(header.index(name))) for row in shape.submission.rows}
        if len(listed) > len({molecule for molecule, _ in listed}):
            raise _refusal(
                shape,
                "it holds several channels' candidates, whose scores do not compare; fuse them with "
                "`casmi-spec apply`",
            )


def _sort_value(shape: Shape, row: Row, column: int, sign: int) -> float:
    """A row with no value goes last."""
    cell = row.cell(column).strip()
    try:
        value = (
            inf if cell in NULL_WORDS else sign * float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        )
    except ValueError:
        name = shape.submission.header.fields[column]
        raise _refusal(
            shape, f"{name} is {clipped(cell)!r} on line {row.line}; write it like 1234.5"
        ) from None
    return inf if isnan(value) else value


def _refusal(shape: Shape, cause: str) -> InputError:
    return InputError(f"{shape.submission.name}: cannot be repaired: {cause}")
