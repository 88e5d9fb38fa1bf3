from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from casmi_spec.core.arrays import Floats, group_sum, ratio
from casmi_spec.stages.base import PolicyPart, fitted, learned_field
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker, finished
from casmi_spec.stages.search import Probabilities, Scores, Search
from casmi_spec.stages.training import Training

_CERTAINTY = 1e-9


class Curve(PolicyPart):
    """P(correct) at increasing scores; straight between them, and flat beyond."""

    scores: list[float] = Field(min_length=1)
    probabilities: list[float]

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.scores) != len(self.probabilities):
            raise ValueError("a curve needs one probability for each score")
        return self


class CalibratedMerge(Ranker):
    """Each channel's scores become P(correct) by isotonic regression, and these are merged."""

    kind: Literal["calibrated"] = "calibrated"
    merge: Literal["max", "mean"] = Field(
        "mean",
        description="`mean` is over the channels that list anything for the molecule; absent counts as 0.",
    )
    confidence_cap: float = Field(
        0.9, gt=0, le=1, description="The most confidence that a condition can read."
    )
    learned: dict[str, Curve] | None = learned_field()

    yields: ClassVar[type[Scores]] = Probabilities

    def fits(self) -> bool:
        return True

    def learn(self, training: Training) -> Self:
        return self.having(
            learned={channel.name: _curve(channel, training) for channel in training.search.channels}
        )

    def evidence(self, channel: Channel, search: Search) -> Floats:
        curve = fitted(self.learned)[channel.name]
        return channel.dense(
            np.interp(channel.score, curve.scores, curve.probabilities), search.pool.n_candidates
        )

    def apply(self, search: Search) -> Probabilities:
        pool = search.pool
        merged = np.zeros(pool.n_candidates)
        if self.merge == "max":
            for channel in search.channels:
                np.maximum(merged, self.weighted_evidence(channel, search), out=merged)
        else:
            voters = sum(
                (self.weight(each) * (each.length > 0) for each in search.channels),
                np.zeros(pool.n_molecules),
            )
            merged += ratio(self.total(search), voters[pool.molecule])
        merged = np.clip(merged, _CERTAINTY, 1 - _CERTAINTY)
        log_odds = finished(np.log(merged / (1 - merged)), search)
        probability = np.exp(-np.logaddexp(0, -log_odds))
        total = group_sum(pool.molecule, probability, pool.n_molecules)
        # Each is calibrated alone, so a pool's can add up to more than certainty.
        return Probabilities(
            log_odds,
            probability / np.maximum(total, 1)[pool.molecule],
            np.minimum(total, 1),
            self.confidence_cap,
        )


def _curve(channel: Channel, training: Training) -> Curve:
    from scipy.optimize import isotonic_regression

    if not len(channel.score):
        return Curve(scores=[0.0], probabilities=[0.0])
    scores, index = np.unique(channel.score, return_inverse=True)
    weight = training.weight[channel.molecule]
    totals = np.maximum(np.bincount(index, weight), _CERTAINTY)
    fit = isotonic_regression(
        np.bincount(index, weight * training.hit[channel.candidate]) / totals, weights=totals
    )
    corners = np.unique(np.concatenate([fit.blocks[:-1], fit.blocks[1:] - 1]))
    return Curve(scores=scores[corners].tolist(), probabilities=fit.x[corners].tolist())
