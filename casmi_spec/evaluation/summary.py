"""The figures that describe one policy's lists, for all molecules or for a group of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import (
    MOST_NUMBERS_UNBANDED,
    Array,
    Bools,
    Floats,
    group_sum,
    quartile_bands,
)
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Interval, Record
from casmi_spec.data.columns import labels_of
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.metric.terms import Terms, decompose
from casmi_spec.metric.ties import Outcome, no_skill
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.training import Training
from casmi_spec.stats.sample import Sample

NO_VALUE = "(no value)"
_MOST_GROUPS = 200


class TieRange(Record):
    """The MRR if every tie were broken for the truth, at random, or against it."""

    best: float
    expected: float
    worst: float


class ChannelAlone(Record):
    mrr: float = Field(description="Expected over ties, before any gate.")
    no_skill: float = Field(description="The MRR of its own lists in random order.")
    recall: float
    c: float
    ties: TieRange
    top1: tuple[int, int] = Field(
        description="Molecules whose truth it ranks first, with all ties lost and all won."
    )


class Summary(Terms):
    n_molecules: int
    ci: Interval = Field(description="95% for the MRR, by resampling true structures.")
    c_before_gates: float
    no_skill: float = Field(description="The MRR of the admitted pools in random order.")
    ties: TieRange
    channels: dict[str, ChannelAlone]


@dataclass(frozen=True)
class MoleculeScores:
    """Each array has one value for each molecule."""

    scored: Scored
    in_any_list: Bools
    channels: Mapping[str, Outcome]
    chance_by_channel: Mapping[str, Floats]
    sample: Sample

    def summary(self, molecules: Bools, seed: int) -> Summary:
        outcome, part = self.scored.outcome, self.sample.part(molecules)

        def mean(values: Floats | Bools) -> float:
            return part.mean(values[molecules])

        def tie_range(own: Outcome) -> TieRange:
            return TieRange(**{case: mean(getattr(own, case)) for case in TieRange.model_fields})

        return Summary(
            **dict(decompose(outcome.rank[molecules], outcome.in_pool[molecules], part.weight)),
            n_molecules=len(part),
            ci=part.interval(self.scored.measure.take(molecules), seed),
            c_before_gates=mean(self.in_any_list),
            no_skill=mean(self.scored.no_skill),
            ties=tie_range(outcome),
            channels={
                name: ChannelAlone(
                    mrr=mean(alone.expected),
                    no_skill=mean(self.chance_by_channel[name]),
                    recall=mean(alone.recall),
                    c=mean(alone.in_pool),
                    ties=tie_range(alone),
                    top1=(
                        np.count_nonzero(alone.worst[molecules] == 1),
                        np.count_nonzero(alone.best[molecules] == 1),
                    ),
                )
                for name, alone in self.channels.items()
            },
        )

    @classmethod
    def of(cls, scored: Scored, training: Training) -> "MoleculeScores":
        search = training.search

        def by_chance(channel: Channel) -> Floats:
            n_hits = group_sum(channel.molecule, training.hit[channel.candidate], len(training.sample))
            return no_skill(channel.length, n_hits, search.cutoff)

        return cls(
            scored,
            search.molecules_of(training.hit & search.admitted),
            {channel.name: training.alone(channel) for channel in search.channels},
            {channel.name: by_chance(channel) for channel in search.channels},
            training.sample,
        )


def groups_by(values: Array, name: str) -> dict[str, Bools]:
    """The molecules of each value of a column; a column of many numbers is cut into quartile bands."""
    labels = labels_of(values)
    if values.dtype == object:
        order = sorted(set(labels) - {""})
    elif len(distinct := np.unique(values[~np.isnan(values)])) <= MOST_NUMBERS_UNBANDED:
        order = list(labels_of(distinct))
    else:
        band = quartile_bands(values)
        labels, order = labels.copy(), []
        for own in (band == number for number in np.unique(band[~np.isnan(values)])):
            order.append(f"{values[own].min():.6g} to {values[own].max():.6g}")
            labels[own] = order[-1]
    if len(order) > _MOST_GROUPS:
        raise InputError(
            f"column {name!r} has {len(order):,} values, over the limit of {_MOST_GROUPS} groups"
        )
    return {label or NO_VALUE: own for label in [*order, ""] if (own := labels == label).any()}
