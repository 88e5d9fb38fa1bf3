"""Is a channel's score the wrong way round?"""

import numpy as np

from casmi_spec.core.errors import log
from casmi_spec.stages.training import Training

_STANDARD_ERRORS = 3


def warn_of_reversed_channels(training: Training) -> list[str]:
    """The channels that put the truth far lower in their own lists than chance would."""
    reversed_channels = []
    for channel in training.search.channels:
        rows = training.hit[channel.candidate]
        length = channel.length[channel.molecule[rows]]
        # From -1/2 at the top to 1/2 at the bottom; under chance, near uniform.
        lowness = (channel.rank[rows] - (length + 1) / 2) / length
        if lowness.sum() > _STANDARD_ERRORS * np.sqrt(((1 - 1 / length**2) / 12).sum()):
            reversed_channels.append(channel.name)
            meant = not channel.rule.lower_is_better
            log.warning(
                f"channel {channel.name!r} does far worse than chance; its scores may be "
                f"{'lower' if meant else 'higher'}-is-better: give it `lower_is_better: {str(meant).lower()}` "
                "under the policy's `channels`"
            )
    return reversed_channels
