"""Does the order of the rows give the answer away? No result here depends on it, but other tools' may."""

from statistics import NormalDist
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats, Ints, marked, ranks_within, run_numbers, run_starts
from casmi_spec.core.defaults import ALPHA
from casmi_spec.core.results import Record
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject, correlation
from casmi_spec.stages.channels import Channel
from casmi_spec.stats.resampling import holm

_SORTED_STANDARD_ERRORS = 3


class ChannelOrder(Record):
    among: Literal["ties", "all rows"] = Field(
        description="Rows that follow the scores are tested among ties only."
    )
    n: int = Field(description="Answers that had another row to be before or after.")
    position: float | None = Field(description="The answers' mean place: 0 first, 1 last, 0.5 by chance.")
    p: float


class RowOrder(Diagnostic):
    channels: dict[str, ChannelOrder]


def row_order(subject: Subject) -> RowOrder:
    tested = {channel.name: _tested(subject, channel) for channel in subject.training.search.channels}
    corrected = holm(np.array([each.p for each in tested.values()]))
    channels = {
        name: each.model_copy(update={"p": float(p)})
        for (name, each), p in zip(tested.items(), corrected, strict=True)
    }
    leaking = [name for name, each in channels.items() if each.p < ALPHA]
    verdict = "Row order says nothing about the answer beyond the scores."
    if leaking:
        verdict = (
            f"Row order gives the answer away in {', '.join(leaking)}. No result here depends on it, but a "
            "tool that breaks ties by row order will be misled."
        )
    return RowOrder(channels=channels, concern=bool(leaking), verdict=verdict)


def _places(group: Ints, row: Floats) -> tuple[Floats, Ints]:
    """Each row's place in its group from 0 to 1, and the group's size."""
    size = np.bincount(group)[group]
    return (ranks_within(group, -row) - 1) / np.maximum(size - 1, 1), size


def _tested(subject: Subject, channel: Channel) -> ChannelOrder:
    listed, first_row = np.unique(subject.dataset.listings[channel.name].candidate, return_index=True)
    row = first_row[np.searchsorted(listed, channel.candidate)] * 1.0
    hit = subject.training.hit[channel.candidate]
    follows_scores = _follows_scores(channel, row, ~hit)
    place, size = _places(
        run_numbers(channel.molecule, channel.score) if follows_scores else channel.molecule, row
    )
    answers = np.flatnonzero(hit & (size > 1))
    # One structure asked twice gets the same rows twice, and is one observation.
    counted = subject.independent(marked(channel.molecule[answers], len(subject.sample)))
    answers = answers[counted[channel.molecule[answers]]]
    answers = answers[run_starts(channel.molecule[answers])]
    deviation = np.sqrt(((size[answers] + 1) / (size[answers] - 1) / 12).sum())
    return ChannelOrder(
        among="ties" if follows_scores else "all rows",
        n=len(answers),
        position=float(place[answers].mean()) if len(answers) else None,
        p=2 * NormalDist().cdf(-abs((place[answers] - 0.5).sum()) / deviation) if len(answers) else 1.0,
    )


def _follows_scores(channel: Channel, row: Floats, wrong: Bools) -> bool:
    molecule = channel.molecule[wrong]
    by_row, size = _places(molecule, row[wrong])
    by_score, _ = _places(molecule, channel.score[wrong])
    agreement = correlation(by_row[size > 1], by_score[size > 1]) or 0.0
    # With too few wrong rows to tell, engines' habit of sorting is the safe assumption.
    count = np.count_nonzero(size > 1)
    return bool(
        count <= 2 * _SORTED_STANDARD_ERRORS**2 or abs(agreement) * np.sqrt(count) > _SORTED_STANDARD_ERRORS
    )
