"""Does each channel earn its place?"""

import numpy as np
from pydantic import Field

from casmi_spec.core.defaults import ALPHA, NULL_DRAWS
from casmi_spec.core.results import Record
from casmi_spec.evaluation.crossfit import cross_fit
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.metric.terms import exact_mean
from casmi_spec.stats.resampling import sign_flip_means


class ChannelWorth(Record):
    cost: float = Field(
        description="The MRR lost when the policy is fitted and run without it: the gain collected."
    )
    floor: float = Field(description="The cost that chance alone exceeds 1 time in 20, by permutation.")
    earns_place: bool
    coverage_gain: float = Field(description="The share of molecules whose truth only it lists.")
    oracle_gain: float = Field(
        description="What it adds to always picking the channel that ranks the truth best."
    )


class Admission(Diagnostic):
    channels: dict[str, ChannelWorth]


def admission(subject: Subject) -> Admission:
    training, search = subject.training, subject.training.search
    nothing = np.zeros(search.pool.n_molecules)
    channels = {}
    for channel in search.channels:
        silenced = (each.switched_off(nothing == 0) if each is channel else each for each in search.channels)
        (without,) = cross_fit(
            [subject.policy], training.on(search.with_channels(silenced)), subject.folds, subject.seed
        )
        cost = subject.scored.outcome.expected - without.outcome.expected
        floor = float(
            np.quantile(sign_flip_means(cost[:, None], training.group, NULL_DRAWS, subject.seed), 1 - ALPHA)
        )
        own, others = (
            subject.alone[channel.name],
            [alone for name, alone in subject.alone.items() if name != channel.name],
        )
        channels[channel.name] = ChannelWorth(
            cost=exact_mean(cost),
            floor=floor,
            earns_place=exact_mean(cost) > floor + 1e-12,
            coverage_gain=float(
                (own.in_pool & ~np.any([nothing, *(each.in_pool for each in others)], axis=0)).mean()
            ),
            oracle_gain=exact_mean(
                np.maximum(own.expected - np.max([nothing, *(each.expected for each in others)], axis=0), 0)
            ),
        )
    idle = [name for name, worth in channels.items() if not worth.earns_place]
    verdict = "Leaving out any one channel costs more than noise."
    if idle:
        verdict = f"Each of these can be left out, though not all at once, within noise: {', '.join(idle)}."
    return Admission(channels=channels, concern=bool(idle), verdict=verdict)
