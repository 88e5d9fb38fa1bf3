from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from casmi_spec.core.arrays import Bools, Floats, group_sum, ratio
from casmi_spec.stages.base import PolicyPart, fitted, learned_field
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker, finished
from casmi_spec.stages.ranking.logit import Choices, most_probable, normalised
from casmi_spec.stages.search import Probabilities, Scores, Search
from casmi_spec.stages.training import Training

_LEAST = 1e-9
# An isotonic curve is flat over whole ranges of scores, so this share of the evidence goes by the engine's own order.
_ORDER_SHARE = 0.25
_LEAST_HIT_RATE = 1e-3
_LEAST_POWER = 0.05
# Before any data, the merged values are taken as they are, and "not in the pool" weighs as much as one of 1/e.
_POOLING_MEAN, _POOLING_VARIANCE = np.array([1.0, -1.0, 0.0]), np.diag([4.0, 9.0, 4.0])
_DECIMALS = 6


class Curve(PolicyPart):
    """P(correct) at increasing scores; straight between them, and flat beyond."""

    scores: list[float] = Field(min_length=1)
    probabilities: list[float]
    leader_hit_rate: float = Field(
        _LEAST_HIT_RATE, gt=0, description="How often the channel's best is right."
    )

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.scores) != len(self.probabilities):
            raise ValueError("a curve needs one probability for each score")
        return self


class Pooling(PolicyPart):
    """Makes a molecule's merged values into probabilities that, with "not in the pool", add up to 1."""

    power: float = Field(gt=0, description="Each candidate weighs its merged value to this power.")
    outside: float = Field(description='The log weight of "not in the pool", less the next term.')
    outside_power: float = Field(
        description="That weight also has the sum of the merged values to this power."
    )


class MergeFit(PolicyPart):
    channels: dict[str, Curve]
    pooling: Pooling | None = Field(description="Null in a model of format version 1, which can only rank.")


class CalibratedMerge(Ranker):
    """Isotonic regression turns scores into P(correct), which is merged over channels and shared out over the pool."""

    kind: Literal["calibrated"] = "calibrated"
    merge: Literal["max", "mean"] = Field(
        "mean",
        description="`mean` is over the channels that list anything for the molecule; absent counts as 0.",
    )
    confidence_cap: float = Field(
        0.9, gt=0, le=1, description="The most confidence that a condition can read."
    )
    learned: MergeFit | None = learned_field()

    yields: ClassVar[type[Scores]] = Probabilities

    @field_validator("learned", mode="before")
    @classmethod
    def _from_version_1(cls, learned: Any) -> Any:
        curves_only = isinstance(learned, dict) and all("scores" in (each or ()) for each in learned.values())
        return {"channels": learned, "pooling": None} if curves_only else learned

    def fits(self) -> bool:
        return True

    def reads_absolute_scores(self) -> bool:
        return True

    def learn(self, training: Training) -> Self:
        curves = {
            each.name: each.once(_curve, training.hit, training.weight) for each in training.search.channels
        }
        merged = self.having(learned=MergeFit(channels=curves, pooling=None))._merged(training.search)
        return self.having(learned=MergeFit(channels=curves, pooling=_pooling(merged, training)))

    def evidence(self, channel: Channel, search: Search) -> Floats:
        curve = fitted(self.learned).channels[channel.name]
        chance = np.interp(channel.score, curve.scores, curve.probabilities)
        by_order = curve.leader_hit_rate / channel.rank
        return channel.dense((1 - _ORDER_SHARE) * chance + _ORDER_SHARE * by_order, search.pool.n_candidates)

    def apply(self, search: Search) -> Scores:
        pooling, merged = fitted(self.learned).pooling, self._merged(search)
        if pooling is None:
            return Scores(finished(np.log(merged), search))
        inside, outside = normalised(
            search.pool.molecule,
            finished(pooling.power * np.log(merged), search),
            pooling.outside + pooling.outside_power * _log_total(merged, search),
        )
        return Probabilities(inside, np.exp(inside), 0.0 - np.expm1(outside), self.confidence_cap)

    def _merged(self, search: Search) -> Floats:
        """Only the ratios of the weights matter, so a weight that all channels share changes nothing."""
        combine = np.maximum if self.merge == "max" else np.add
        evidence, weight = np.zeros(search.pool.n_candidates), np.zeros(search.pool.n_molecules)
        for channel in search.channels:
            evidence = combine(evidence, self.weighted_evidence(channel, search))
            weight = combine(weight, self.weight(channel) * (channel.length > 0))
        return np.maximum(ratio(evidence, weight[search.pool.molecule]), _LEAST)


def _log_total(merged: Floats, search: Search) -> Floats:
    total = group_sum(search.pool.molecule, merged * search.admitted, search.pool.n_molecules)
    return np.log(np.maximum(total, _LEAST))


def _curve(channel: Channel, is_hit: Bools, molecule_weight: Floats) -> Curve:
    from scipy.optimize import isotonic_regression

    if not len(channel.score):
        return Curve(scores=[0.0], probabilities=[0.0])
    scores, index = np.unique(channel.score, return_inverse=True)
    weight, hit = molecule_weight[channel.molecule], is_hit[channel.candidate]
    totals = np.maximum(np.bincount(index, weight), _LEAST)
    fit = isotonic_regression(np.bincount(index, weight * hit) / totals, weights=totals)
    corners = np.unique(np.concatenate([fit.blocks[:-1], fit.blocks[1:] - 1]))
    leads = channel.score == channel.top[channel.molecule]
    hit_rate = (weight * hit)[leads].sum() / max(weight[leads].sum(), _LEAST)
    return Curve(
        scores=scores[corners].tolist(),
        probabilities=fit.x[corners].tolist(),
        leader_hit_rate=max(round(float(hit_rate), _DECIMALS), _LEAST_HIT_RATE),
    )


def _pooling(merged: Floats, training: Training) -> Pooling:
    """A curve knows nothing of a candidate's rivals, so the merged values alone are no probabilities."""
    search = training.search
    ones = np.ones(search.pool.n_molecules)
    choices = Choices.of(
        training,
        inside=np.log(merged[search.admitted])[None],
        outside=np.array([ones, _log_total(merged, search)]),
        offsets=(finished(np.zeros(len(merged)), search), np.zeros(len(ones))),
    )
    optimum = most_probable(choices, _POOLING_MEAN, _POOLING_VARIANCE)
    power, outside, outside_power = optimum.coefficients.round(_DECIMALS).tolist()
    return Pooling(power=max(power, _LEAST_POWER), outside=outside, outside_power=outside_power)
