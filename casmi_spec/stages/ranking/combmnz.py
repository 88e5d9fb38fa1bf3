from typing import Literal

import numpy as np

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search


class CombMnz(Ranker):
    """The sum of the scores, each list's scaled from 0 to 1, times the number of channels that list the candidate."""

    kind: Literal["combmnz"] = "combmnz"

    def evidence(self, channel: Channel, search: Search) -> Floats:
        return channel.dense(channel.min_max, search.pool.n_candidates)

    def total(self, search: Search) -> Floats:
        votes = np.zeros(search.pool.n_candidates)
        for channel in search.channels:
            votes[channel.candidate] += self.weight(channel)[channel.molecule] > 0
        return votes * super().total(search)
