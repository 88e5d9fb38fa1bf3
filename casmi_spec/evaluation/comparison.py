"""What `compare` returns."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.core.results import Result
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.entries import Submitted
from casmi_spec.evaluation.leaderboard import Leaderboard
from casmi_spec.evaluation.pairs import Pair
from casmi_spec.evaluation.registration import RegisteredPicks
from casmi_spec.evaluation.standings import EntryScores, Standings, Subset
from casmi_spec.policy.document import Policy
from casmi_spec.stages.channels import Channel
from casmi_spec.stats.classes import Blend

Kind = Literal["channel", "policy", "submission"]


class Entry(EntryScores):
    kind: Kind
    digest: str | None = Field(description="Null for a channel or a submission.")
    n_answered: int = Field(description="The molecules for which it has a guess.")
    hit_curve: list[float] = Field(description="hit@k for k from 1.")
    expected_over_ties: float | None = Field(description="The MRR; null for a submission, which has no ties.")
    forecast: Blend | None


class Comparison(Result):
    n_molecules: int
    cutoff: int = Field(description="The number of slots that count.")
    masked: bool = Field(
        description="True for runs under masks. Then every mean weighs the classes by the prior."
    )
    over_ties: bool = Field(description="True with channels. Then every figure is expected over ties.")
    entries: list[Entry]
    pairs: list[Pair]
    answered_by_all: Subset | None = Field(
        description="With channels, the molecules for which every channel and every submission has a guess."
    )
    by: str | None
    by_is_computed: bool = Field(description="True if `by` is a trait of the answers, and not a column.")
    groups: dict[str, Subset]
    regressions: list[str] = Field(
        description="Each significant loss of a policy or a submission to an earlier entry."
    )
    selection: RegisteredPicks | None
    leaderboard: Leaderboard | None
    reversed_channels: list[str] = Field(description="Those that do far worse than chance.")
    verdict: str
    passed: bool = Field(
        description="False on a departure from a registration or, if asked, on a regression."
    )
    data: DataSummary | None


def _kind_of(entry: Channel | Policy | Submitted) -> Kind:
    if isinstance(entry, Policy):
        return "policy"
    return "channel" if isinstance(entry, Channel) else "submission"


def entry_of(row: EntryScores, entry: Channel | Policy | Submitted, standings: Standings) -> Entry:
    own, sample = standings.performances[row.name], standings.sample
    return Entry(
        **dict(row),
        kind=_kind_of(entry),
        digest=entry.digest if isinstance(entry, Policy) else None,
        n_answered=np.count_nonzero(own.answered),
        hit_curve=[sample.mean(found) for found in own.found],
        expected_over_ties=None if own.expected is None else sample.mean(own.expected),
        forecast=None if sample.classes is None else sample.blend(own.score, standings.seed),
    )


def verdict_on(entries: Sequence[Entry], pairs: Sequence[Pair]) -> str:
    if len(pairs) == 1:
        return pairs[0].verdict
    best, *others = sorted(entries, key=lambda entry: -entry.mrr)
    if pairs[0].detectable is None:
        return "There are too few different molecules to tell these entries apart."
    if level := [entry.name for entry in others if entry.name not in best.beats]:
        return f"{best.name} scores highest, but cannot be told apart from {', '.join(level)}."
    return f"{best.name} is better than every other entry."
