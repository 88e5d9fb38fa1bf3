"""What a ranking method is: each channel's evidence for each candidate, and a way to combine it."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.base import Stage
from casmi_spec.stages.channels import Channel, matches
from casmi_spec.stages.search import Scores, Search
from casmi_spec.stages.training import Training


class Ranker(Stage):
    weights: dict[str, Annotated[float, Field(ge=0, le=1e6)]] = Field(
        default_factory=dict,
        description="Multiplies the evidence of a role or channel pattern. The first match wins; the rest get 1.",
    )

    yields: ClassVar[type[Scores]] = Scores

    def reads_absolute_scores(self) -> bool:
        """Whether what it has learned holds only for scores on the scale that it was fitted on."""
        return False

    def fit(self, training: Training) -> Self:
        fitted: Self = training.fit_once(self, lambda: self.learn(training)) if self.fits() else self
        return fitted

    @property
    def channel_names(self) -> list[str]:
        return list(self.weights)

    def learn(self, training: Training) -> Self:
        return self

    @abstractmethod
    def evidence(self, channel: Channel, search: Search) -> Floats:
        """What the channel gives each candidate, before weights."""

    def weight(self, channel: Channel) -> Floats:
        """For each molecule: the declared weight times what the gates made of it."""
        return channel.weight * self._declared_weight(channel)

    def _declared_weight(self, channel: Channel) -> float:
        named = (
            w for name, w in self.weights.items() if name == channel.rule.role or matches(channel.name, name)
        )
        return next(named, 1.0)

    def weighted_evidence(self, channel: Channel, search: Search) -> Floats:
        return self.evidence(channel, search) * self.weight(channel)[search.pool.molecule]

    def total(self, search: Search) -> Floats:
        total = np.zeros(search.pool.n_candidates)
        for channel in search.channels:
            total += self.weighted_evidence(channel, search)
        return total

    def apply(self, search: Search) -> Scores:
        return Scores(finished(self.total(search), search))


def finished(value: Floats, search: Search) -> Floats:
    """With the gates' boost added, and minus infinity for a candidate that is not admitted."""
    return np.where(search.admitted, value if search.boost is None else value + search.boost, -np.inf)
