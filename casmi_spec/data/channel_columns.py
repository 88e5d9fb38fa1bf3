"""Which columns of a candidates table give its channels and scores. What would be a guess is refused."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.core import limits
from casmi_spec.core.arrays import Floats, Ints, run_starts
from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.columns import is_prior
from casmi_spec.data.names import CHANNEL_NAMES, SCORE_NAMES, channel_of, named_among, score_columns
from casmi_spec.io.arrow import Coded
from casmi_spec.io.table import Table

_LEAST_ROWS_FOR_QUARTILES = 8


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


def require_one_engine(
    table: Table, labels: dict[str, Coded], query: Ints, smiles: Ints, score: Floats | None
) -> None:
    """For a table with no channel column: refuse it if one of the text columns `labels` may name engines.

    `query` numbers each row's molecule and spectrum.
    """
    for column, label in labels.items():
        if 1 < len(label.values) <= limits.CHANNELS and (
            sign := _sign_of_engines(label, query, smiles, score)
        ):
            raise InputError(
                f"{table.name}: has no 'channel' column, but {column!r} ({examples(sorted(label.distinct()))}) may "
                f"tell engines apart, because {sign}. If it does, rename it 'channel' or convert the table with "
                f"`casmi-spec import table {table.name} --channel-column {column} -o OUT`. If all rows are one "
                "engine's, add a 'channel' column with its name, or give that command --channel NAME"
            )


def _sign_of_engines(label: Coded, query: Ints, smiles: Ints, score: Floats | None) -> str | None:
    n_labels, n_queries = len(label.values), len(np.unique(query))
    _, sizes = np.unique(query.astype(np.int64) * n_labels + label.codes, return_counts=True)
    # An engine's name divides a molecule's rows and comes back for many molecules, as a compound's name does not.
    if len(sizes) == n_queries or 4 * len(sizes) < n_labels * n_queries or len(query) < 2 * n_labels:
        return None
    order = np.lexsort((smiles, query))
    if (run_starts(label.codes[order]) & ~run_starts(query[order], smiles[order])).any():
        return "a molecule has the same structure under several of its values"
    if len(sizes) == n_labels * n_queries and n_queries > 1:
        return "every molecule has rows under each of its values"
    if score is not None and _scales_differ(label, score):
        return "the scores under its values are on different scales"
    return None


def _scales_differ(label: Coded, score: Floats) -> bool:
    """Whether the middle half of one label's scores lies wholly above that of another's."""
    groups = (score[(label.codes == code) & np.isfinite(score)] for code in range(len(label.values)))
    middles = [
        np.quantile(group, [0.25, 0.75]) for group in groups if len(group) >= _LEAST_ROWS_FOR_QUARTILES
    ]
    return bool(middles) and bool(max(low for low, _ in middles) > min(high for _, high in middles))
