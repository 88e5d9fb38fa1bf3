"""Does each channel earn its place?"""

import numpy as np
from pydantic import Field

from casmi_spec.core.defaults import ALPHA, NULL_DRAWS
from casmi_spec.core.results import Record
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject


class ChannelWorth(Record):
    cost: float = Field(description="The MRR that is lost without it.")
    floor: float = Field(description="The cost that chance alone exceeds 1 time in 20, by permutation.")
    earns_place: bool
    coverage_gain: float = Field(description="The share of molecules whose truth only it lists.")
    oracle_gain: float = Field(
        description="What it adds to always picking the channel that ranks the truth best."
    )


class Admission(Diagnostic):
    channels: dict[str, ChannelWorth]


def admission(subject: Subject) -> Admission:
    sample, alone = subject.sample, subject.alone
    without = subject.folds.joined([fit.without_each_channel for fit in subject.fits])
    costs = list(subject.scored.outcome.expected - without)
    floors = np.quantile(sample.sign_flips(costs, NULL_DRAWS, subject.seed), 1 - ALPHA, axis=1)
    listers = np.sum([own.in_pool for own in alone.values()], axis=0)
    runner_up = np.sort([np.zeros(len(sample)), *(own.expected for own in alone.values())], axis=0)[-2]
    channels = {
        name: ChannelWorth(
            cost=sample.mean(cost),
            floor=floor,
            earns_place=bool(sample.mean(cost) > floor + 1e-12),
            coverage_gain=sample.mean(own.in_pool & (listers == 1)),
            oracle_gain=sample.mean(np.maximum(own.expected - runner_up, 0)),
        )
        for (name, own), cost, floor in zip(alone.items(), costs, floors, strict=True)
    }
    idle = [name for name, worth in channels.items() if not worth.earns_place]
    verdict = "Every channel earns its place: leaving out any one of them costs more than chance explains."
    if idle:
        named = "all the channels" if len(idle) == len(channels) > 1 else ", ".join(idle)
        verdict = (
            f"No loss can be shown from leaving out {'any one of ' if len(idle) > 1 else ''}{named}. If you "
            "want fewer channels, drop one at a time and diagnose again, as they may be covering for each other."
        )
    return Admission(channels=channels, concern=bool(idle), verdict=verdict)
