"""Which columns of a candidates table give its channels and scores. What would be a guess is refused."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.core import limits
from casmi_spec.core.arrays import Ints
from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.columns import is_prior
from casmi_spec.data.identity import pairs
from casmi_spec.data.names import (
    CHANNEL_NAMES,
    SCORE_NAMES,
    channel_of,
    describes_a_structure,
    named_among,
    score_columns,
)
from casmi_spec.io.arrow import Coded
from casmi_spec.io.table import Table

_FLAGS = {"true", "false", "yes", "no"}
_LEAST_SHARE = 0.25
"""Of the molecules, for which an engine has rows on average."""


@dataclass(frozen=True)
class ChosenColumns:
    channel: str | None
    scores: list[str]
    is_wide: bool
    """Whether each of `scores` is a channel."""
    passed_over: Sequence[str] = ()
    """Columns that would be scores if the table had no ranks."""

    def notes(self) -> list[str]:
        """A sentence for each column that is read as something that its name does not say."""
        notes = [] if self.channel in (None, "channel") else [f"{self.channel!r} is read as the channel"]
        for column in self.scores:
            if self.is_wide:
                notes.append(f"{column!r} is read as the scores of the channel {channel_of(column)!r}")
            elif column != "score":
                notes.append(f"{column!r} is read as the score")
        if self.passed_over:
            notes.append(f"the order is read from 'rank', and not from {examples(self.passed_over)}")
        return notes


def choose_columns(table: Table, further: list[str]) -> ChosenColumns:
    """`further` are the table's columns that have none of our own names."""
    channels = ["channel"] if "channel" in table else _telling_engines_apart(table, further)
    if len(channels) > 1:
        raise InputError(
            f"{table.name}: the columns {examples(channels)} could each be the channel; "
            f"{remedy_for('channel', table)}"
        )
    channel = channels[0] if channels else None
    if "score" in table:
        return ChosenColumns(channel, ["score"], is_wide=False)
    marked = [name for name in score_columns(further) if not is_prior(name)]
    known = named_among(further, SCORE_NAMES)
    if "rank" in table:
        if len(marked) > 1 and not channel:
            raise InputError(
                f"{table.name}: {examples(marked, 9)} could each be an engine's scores, but there is also a column "
                "'rank'; delete 'rank' to read them as channels, or add a 'channel' column to read the ranks as one "
                "engine's (`casmi-spec import table` chooses with --score-column or --rank-column)"
            )
        return ChosenColumns(channel, [], is_wide=False, passed_over=known + marked)
    if marked and not known and not channel:
        return ChosenColumns(None, marked, is_wide=True)
    if len(known + marked) > 1:
        raise InputError(
            f"{table.name}: the columns {examples(known + marked, 9)} could each be the score; "
            f"{remedy_for('score', table)}"
        )
    return ChosenColumns(channel, known + marked, is_wide=False)


def _telling_engines_apart(table: Table, further: list[str]) -> list[str]:
    """A column with one value, such as the `method` of every row, must not take the place of the file's name."""
    return [name for name in named_among(further, CHANNEL_NAMES) if len(table.text(name).values) > 1]


def remedy_for(ours: str, table: Table) -> str:
    remedy = (
        f"rename the right one {ours!r}, or convert the table with "
        f"`casmi-spec import table {table.name} --{ours}-column NAME -o OUT`"
    )
    return f"{remedy} (repeat the option if each engine has a column)" if ours == "score" else remedy


def require_one_engine(table: Table, labels: dict[str, Coded], query: Ints, smiles: Ints) -> None:
    """For a table with no channel column: refuse it if one of the text columns `labels` may name engines.

    `query` numbers each row's molecule and spectrum.
    """
    for column, label in labels.items():
        if not describes_a_structure(column) and _sorts_into_groups(label, query, smiles):
            raise InputError(
                f"{table.name}: has no 'channel' column, but {column!r} ({examples(sorted(label.distinct()))}) sorts "
                "a molecule's rows into groups, so it may tell engines apart. If it does, rename it 'channel' or "
                f"convert the table with `casmi-spec import table {table.name} --channel-column {column} -o OUT`. If "
                "all rows are one engine's, add a 'channel' column with its name, or give that command --channel NAME"
            )


def _sorts_into_groups(label: Coded, query: Ints, smiles: Ints) -> bool:
    """Whether a few values divide a molecule's rows, and come back for other structures and molecules."""
    if len(label.values) > limits.CHANNELS:
        return False
    values = set(label.distinct()) - {""}
    if {text.lower() for text in values} <= _FLAGS:
        return False
    filled = ~label.is_empty()
    label_of_row, query, smiles = label.codes[filled], query[filled], smiles[filled]
    n_queries, n_groups = len(np.unique(query)), len(np.unique(pairs(query, label_of_row)))
    comes_back = len(query) >= 2 * len(values) and n_groups >= _LEAST_SHARE * len(values) * n_queries
    # Compounds' names divide the rows too, but each stays with one structure.
    return n_groups > n_queries and comes_back and len(np.unique(pairs(smiles, label_of_row))) > len(values)
