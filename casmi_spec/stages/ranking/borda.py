from typing import Literal

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search


class Borda(Ranker):
    """The sum of N - rank + 1 in a pool of N. A candidate that a list of n lacks gets (N - n + 1) / 2."""

    kind: Literal["borda"] = "borda"

    def evidence(self, channel: Channel, search: Search) -> Floats:
        points: Floats = ((search.size - channel.length + 1) / 2)[search.pool.molecule]
        points[channel.candidate] = search.size[channel.molecule] - channel.rank + 1
        return points
