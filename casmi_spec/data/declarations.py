"""What a candidates table says about each of its channels: role, direction, scale and kind of score."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

import numpy as np

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.io.arrow import Coded
from casmi_spec.io.table import Table

Role = Literal["library", "database", "expansion"]
ROLES: tuple[Role, ...] = get_args(Role)
_TRUTH_VALUES = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "0", "0.0"), False
)


@dataclass(frozen=True)
class Declaration:
    """Each field is None where the table does not say."""

    role: Role | None = None
    lower_is_better: bool | None = None
    scale: float | None = None
    """The score is a similarity from 0 to this."""
    score_is_similarity: bool | None = None
    """False if a library's score is not how alike two spectra are, but, for example, a model's prediction."""


def _scale(text: str) -> float | None:
    try:
        scale = float(text)
    except ValueError:
        return None
    return scale if 0 < scale < np.inf else None


# For each column: the field that it fills, its reader (None for a bad cell), and what a good cell is.
_COLUMNS: dict[str, tuple[str, Callable[[str], Any], str]] = {
    "role": ("role", lambda text: text if text in ROLES else None, "library, database or expansion"),
    "lower_is_better": ("lower_is_better", _TRUTH_VALUES.get, "true or false"),
    "score_scale": ("scale", _scale, "the highest possible score, such as 1 or 100"),
    "score_is_similarity": ("score_is_similarity", _TRUTH_VALUES.get, "true or false"),
}
DECLARATION_COLUMNS = tuple(_COLUMNS)


def read_declarations(table: Table, channel: Coded) -> dict[str, Declaration]:
    """By channel name. An empty cell says nothing, so one filled cell is enough for a channel."""
    names = channel.distinct()
    said = []
    for column, (field, read, expected) in _COLUMNS.items():
        if column not in table:
            continue
        cells = table.text_or_empty(column)
        texts = cells.distinct()
        for pair in np.flatnonzero(np.bincount(cells.codes.astype(np.int64) * len(names) + channel.codes)):
            cell, owner = divmod(int(pair), len(names))
            value = read(texts[cell].lower())
            if texts[cell] and value is None:
                raise InputError(
                    f"{table.where(int(np.argmax(cells.codes == cell)))}: {column} is "
                    f"{clipped(texts[cell])!r}; write {expected}, or rename the column if it means something else"
                )
            said.append({names[owner]: Declaration(**{field: value})})
    return joined_declarations(said, table.name)


def joined_declarations(parts: Iterable[Mapping[str, Declaration]], where: str) -> dict[str, Declaration]:
    """Everything that any part declares. Parts must not contradict each other."""
    values: dict[str, dict[str, Any]] = {}
    for part in parts:
        for channel, declaration in part.items():
            known = values.setdefault(channel, {})
            for field in fields(Declaration):
                value = getattr(declaration, field.name)
                if value is not None and known.setdefault(field.name, value) != value:
                    raise InputError(
                        f"{where}: channel {channel!r} has {field.name} {known[field.name]} in some rows and "
                        f"{value} in others; give a channel one value, or give those rows a channel of their own"
                    )
    return {channel: Declaration(**known) for channel, known in values.items()}
