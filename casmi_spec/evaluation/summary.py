"""The figures that describe one policy's lists, for all molecules or for a group of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import MOST_NUMBERS_UNBANDED, Array, Bools, Floats, Ints, quartile_bands
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Interval, Record
from casmi_spec.data.molecules import labels_of
from casmi_spec.metric.terms import Terms, decompose, exact_mean, reciprocal
from casmi_spec.metric.ties import Outcome
from casmi_spec.stats.classes import CLASSES
from casmi_spec.stats.resampling import interval

NO_VALUE = "(no value)"
_MOST_GROUPS = 200


class TieRange(Record):
    """The MRR if every tie were broken for the truth, at random, or against it."""

    best: float
    expected: float
    worst: float


class ChannelAlone(Record):
    mrr: float = Field(description="Expected over ties, before any gate.")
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
class Measurements:
    """One value a molecule throughout."""

    outcome: Outcome
    in_any_list: Bools
    no_skill: Floats
    channels: Mapping[str, Outcome]
    group: Ints

    def summary(self, molecules: Bools, seed: int) -> Summary:
        rank = self.outcome.rank[molecules]
        return Summary(
            **dict(decompose(rank, self.outcome.in_pool[molecules])),
            n_molecules=len(rank),
            ci=interval(reciprocal(rank), self.group[molecules], seed),
            c_before_gates=float(self.in_any_list[molecules].mean()),
            no_skill=exact_mean(self.no_skill[molecules]),
            ties=_tie_range(self.outcome, molecules),
            channels={
                name: ChannelAlone(
                    mrr=exact_mean(alone.expected[molecules]),
                    recall=exact_mean(alone.recall[molecules]),
                    c=float(alone.in_pool[molecules].mean()),
                    ties=_tie_range(alone, molecules),
                    top1=(
                        np.count_nonzero(alone.worst[molecules] == 1),
                        np.count_nonzero(alone.best[molecules] == 1),
                    ),
                )
                for name, alone in self.channels.items()
            },
        )


def _tie_range(outcome: Outcome, molecules: Bools) -> TieRange:
    return TieRange(**{case: exact_mean(getattr(outcome, case)[molecules]) for case in TieRange.model_fields})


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


def class_labels(columns: Mapping[str, Array]) -> Array | None:
    """Each molecule's novelty class as "1", "2" or "3", if the `class` column holds these."""
    if "class" not in columns:
        return None
    written = labels_of(columns["class"])
    labels = np.array([label.lower().removeprefix("class").strip(" _") for label in written], dtype=object)
    return labels if set(labels) & set(CLASSES) else None
