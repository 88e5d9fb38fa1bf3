"""Which columns of a candidates table give its channels and scores. What would be a guess is refused."""

from collections.abc import Sequence
from dataclasses import dataclass

from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.columns import is_prior
from casmi_spec.data.names import (
    CHANNEL_NAMES,
    SCORE_NAMES,
    channel_of,
    named_among,
    score_columns,
)
from casmi_spec.io.table import Table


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
