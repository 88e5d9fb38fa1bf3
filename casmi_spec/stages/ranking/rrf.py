from typing import Literal, Self

from pydantic import Field

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.base import fitted, learned_field
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search
from casmi_spec.stages.training import Training


class Rrf(Ranker):
    """Reciprocal rank fusion: the sum over channels of w / (k + rank). A channel that lacks a candidate adds 0."""

    kind: Literal["rrf"] = "rrf"
    k: float = Field(60, ge=0, le=1e4, description="A small k trusts each channel's first few ranks more.")
    quality_weighted: bool = Field(
        False, description="Weigh each channel by its own MRR on the training data."
    )
    learned: dict[str, float] | None = learned_field()

    def fits(self) -> bool:
        return self.quality_weighted

    def learn(self, training: Training) -> Self:
        channels = training.search.channels
        return self.having(
            learned={each.name: training.mean(training.alone(each).expected) for each in channels}
        )

    def evidence(self, channel: Channel, search: Search) -> Floats:
        quality = fitted(self.learned)[channel.name] if self.quality_weighted else 1.0
        return channel.dense(quality / (self.k + channel.rank), search.pool.n_candidates)
