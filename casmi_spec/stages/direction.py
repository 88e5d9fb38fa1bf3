"""Is a channel's score the wrong way round?"""

from collections.abc import Collection

import numpy as np

from casmi_spec.core.arrays import group_sum, ratio
from casmi_spec.core.errors import log
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.training import Training

_STANDARD_ERRORS = 3


def is_reversed(channel: Channel, training: Training) -> bool:
    """Whether it puts the truth far lower in its own lists than chance would."""
    rows = training.hit[channel.candidate]
    molecule = channel.molecule[rows]
    length, structure = channel.length[molecule], training.sample.structure[molecule]
    # From -1/2 at the top to 1/2 at the bottom; under chance, near uniform.
    lowness = (channel.rank[rows] - (length + 1) / 2) / length
    deviation = np.sqrt((1 - 1 / length**2) / 12)
    # Repeats of a structure are one draw: their mean, which varies no more than their mean deviation allows.
    mean_lowness, mean_deviation = (
        ratio(group_sum(structure, values, 0), np.bincount(structure)) for values in (lowness, deviation)
    )
    return bool(mean_lowness.sum() > _STANDARD_ERRORS * np.sqrt((mean_deviation**2).sum()))


def warn_of_reversed_channels(training: Training, already: Collection[str] = ()) -> list[str]:
    reversed_channels = [channel for channel in training.search.channels if is_reversed(channel, training)]
    for channel in (each for each in reversed_channels if each.name not in already):
        meant = not channel.rule.lower_is_better
        log.warning(
            f"channel {channel.name!r} does far worse than chance; its scores may be "
            f"{'lower' if meant else 'higher'}-is-better: give it `lower_is_better: {str(meant).lower()}` "
            "under the policy's `channels`"
        )
    return [channel.name for channel in reversed_channels]
