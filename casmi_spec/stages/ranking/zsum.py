from typing import Literal

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search


class ZSum(Ranker):
    """The sum of z-scores within each list (population standard deviation). A list that lacks a candidate adds 0."""

    kind: Literal["z_sum"] = "z_sum"

    def evidence(self, channel: Channel, search: Search) -> Floats:
        return channel.dense(channel.z, search.pool.n_candidates)
