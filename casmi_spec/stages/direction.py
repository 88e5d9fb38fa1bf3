"""Is a channel's score the wrong way round?"""

from collections.abc import Collection, Mapping

import numpy as np

from casmi_spec.core.arrays import group_sum, ratio
from casmi_spec.core.errors import InputError, log
from casmi_spec.data.declarations import Declaration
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


def refuse_undeclared_directions(training: Training, declared: Mapping[str, Declaration]) -> None:
    """A fit can learn that a channel is reversed, but a verdict on the channel alone would be false."""
    for channel in training.search.channels:
        is_declared = channel.rule.lower_is_better or declared[channel.name].lower_is_better is not None
        if channel.sign and not is_declared and is_reversed(channel, training):
            raise InputError(
                f"channel {channel.name!r} does far worse than chance if its higher scores are taken as better, so "
                "it cannot be judged until its direction is known; give its table a `lower_is_better` column that "
                "says true or false"
            )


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
