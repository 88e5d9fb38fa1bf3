from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from casmi_spec.core.arrays import Floats, ratio, renumbering
from casmi_spec.core.defaults import CLASS_PRIOR
from casmi_spec.stages.base import PolicyPart, fitted, learned_field
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking import stone
from casmi_spec.stages.ranking.base import Ranker, finished
from casmi_spec.stages.ranking.logit import Choices, most_probable, normalised
from casmi_spec.stages.search import Probabilities, Scores, Search
from casmi_spec.stages.training import Training

PerClass = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=3, max_length=3)]

# The relative sizes of a typical engine's four coefficients, in the order of `_candidate_terms`.
_TYPICAL_SHAPE = np.array([1.0, 0.5, 1.0, 1.0])
_PRIOR_STRENGTH = 0.1
_STRENGTH_VARIANCE = 0.05
_SHARED_VARIANCE = 0.1
_POOL_TERM_VARIANCES = (9.0, 1.0, 1.0)
_CHANNEL_POOL_TERM_VARIANCE = 0.25
_MOST_DEVIATIONS = 3.0
# Rounding hides the last bits, which vary with the machine's linear algebra.
_DECIMALS = 6


class Likelihood(PolicyPart):
    """One channel's log likelihood ratio."""

    typical_margin: float = Field(gt=0)
    top_median: float
    top_spread: float = Field(ge=0)
    candidate_terms: list[float] = Field(
        min_length=4,
        max_length=4,
        description="For 1/rank, z-score, closeness to its best score, being listed.",
    )
    outside_terms: list[float] = Field(
        min_length=2,
        max_length=2,
        description='On "not in the pool": for its top score, and for finding nothing.',
    )


class PosteriorFit(PolicyPart):
    channels: dict[str, Likelihood]
    outside_terms: list[float] = Field(
        min_length=3, max_length=3, description="A constant, log pool size, and a correction to the prior."
    )


class Posterior(Ranker):
    """Stone's prior times one likelihood ratio a channel, fitted jointly, with "not in the pool" as an outcome."""

    kind: Literal["posterior"] = "posterior"
    class_prior: PerClass = Field(list(CLASS_PRIOR), description="The shares of novelty classes 1, 2 and 3.")
    coverage: PerClass = Field(
        [0.95, 0.9, 0.15],
        description="For each class, the chance that its channels' candidates hold the truth.",
    )
    detection_cap: float = Field(
        0.9,
        gt=0,
        le=1,
        description="The most that any POD, and any confidence read by a condition, is trusted.",
    )
    penalty: float = Field(
        15,
        ge=1e-3,
        le=1e6,
        description="The L2 penalty on a channel's departure from a typical engine's shape.",
    )
    learned: PosteriorFit | None = learned_field()

    yields: ClassVar[type[Scores]] = Probabilities

    @field_validator("class_prior")
    @classmethod
    def _adds_up(cls, shares: list[float]) -> list[float]:
        if abs(sum(shares) - 1) > 0.011:
            raise ValueError(f"the shares add up to {sum(shares):g}; they must add up to 1")
        return shares

    def fits(self) -> bool:
        return True

    def learn(self, training: Training) -> Self:
        search = training.search
        pool, rows, molecules = search.pool, search.admitted, search.size > 0
        scales = {channel.name: _scales_of(channel) for channel in search.channels}
        inside = np.empty((len(_TYPICAL_SHAPE) * len(scales), int(rows.sum())), dtype=np.float32)
        terms = (
            search.centred(channel.dense(term, pool.n_candidates)) * self.weight(channel)[pool.molecule]
            for channel in search.channels
            for term in _candidate_terms(channel, scales[channel.name])
        )
        for index, term in enumerate(terms):
            inside[index] = term[rows]
        inside_offset, outside_offset = self._log_prior(search)
        outside = np.array(list(self._outside_terms(search, scales, outside_offset)))
        choices = Choices(
            molecule=renumbering(molecules)[pool.molecule[rows]],
            inside=inside,
            outside=outside[:, molecules],
            inside_offset=finished(inside_offset, search)[rows],
            outside_offset=outside_offset[molecules],
            hit=training.hit[rows],
            weight=training.weight[molecules],
        )
        coefficients = most_probable(choices, *self._coefficient_prior(len(scales))).round(_DECIMALS)
        own, shared, own_outside = np.split(
            coefficients, [len(inside), len(inside) + len(_POOL_TERM_VARIANCES)]
        )
        channels = {
            name: scale.having(candidate_terms=candidate.tolist(), outside_terms=other.tolist())
            for (name, scale), candidate, other in zip(
                scales.items(), own.reshape(-1, len(_TYPICAL_SHAPE)), own_outside.reshape(-1, 2), strict=True
            )
        }
        return self.having(learned=PosteriorFit(channels=channels, outside_terms=shared.tolist()))

    def evidence(self, channel: Channel, search: Search) -> Floats:
        likelihood = fitted(self.learned).channels[channel.name]
        terms = zip(likelihood.candidate_terms, _candidate_terms(channel, likelihood), strict=True)
        return search.centred(
            channel.dense(sum(weight * term for weight, term in terms), search.pool.n_candidates)
        )

    def apply(self, search: Search) -> Probabilities:
        learned = fitted(self.learned)
        inside, outside = self._log_prior(search)
        own = [weight for each in search.channels for weight in learned.channels[each.name].outside_terms]
        terms = zip(
            learned.outside_terms + own, self._outside_terms(search, learned.channels, outside), strict=True
        )
        inside, outside = normalised(
            search.pool.molecule,
            finished(inside + self.total(search), search),
            outside + sum(weight * term for weight, term in terms),
        )
        return Probabilities(inside, np.exp(inside), 0.0 - np.expm1(outside), self.detection_cap)

    def _log_prior(self, search: Search) -> tuple[Floats, Floats]:
        return stone.log_prior(
            search, stone.class_weights(search, self.class_prior, self.detection_cap), self.coverage
        )

    def _outside_terms(
        self, search: Search, scales: dict[str, Likelihood], log_prior: Floats
    ) -> Iterator[Floats]:
        yield np.ones(search.pool.n_molecules)
        yield np.log(np.maximum(search.size, 1) / search.cutoff)
        yield log_prior
        for channel in search.channels:
            scale, weight = scales[channel.name], self.weight(channel)
            deviations = ratio(np.nan_to_num(channel.top - scale.top_median), np.array(scale.top_spread))
            yield weight * np.clip(deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
            yield weight * channel.found_nothing

    def _coefficient_prior(self, n_channels: int) -> tuple[Floats, Floats]:
        """A channel is a typical shape times its own strength, plus what all share, plus a penalised rest.

        On little data, that leaves about one number to learn for each channel.
        """
        terms = np.eye(len(_TYPICAL_SHAPE))
        own = _STRENGTH_VARIANCE * np.outer(_TYPICAL_SHAPE, _TYPICAL_SHAPE) + terms / self.penalty
        inside = np.kron(np.eye(n_channels), own) + np.kron(
            np.ones((n_channels,) * 2), _SHARED_VARIANCE * terms
        )
        outside = [*_POOL_TERM_VARIANCES, *[_CHANNEL_POOL_TERM_VARIANCE] * (2 * n_channels)]
        covariance = np.diag([0.0] * len(inside) + outside)
        covariance[: len(inside), : len(inside)] = inside
        return np.append(
            np.tile(_PRIOR_STRENGTH * _TYPICAL_SHAPE, n_channels), np.zeros(len(outside))
        ), covariance


def _scales_of(channel: Channel) -> Likelihood:
    """The units of a channel's scores, so that one prior serves any engine."""
    margins, tops = channel.margin[channel.margin > 0], channel.top[channel.length > 0]
    low, median, high = np.percentile(tops, [16, 50, 84]) if len(tops) else (0, 0, 0)
    return Likelihood(
        typical_margin=float(np.median(margins)) if len(margins) else 1.0,
        top_median=float(median),
        top_spread=float(high / 2 - low / 2),
        candidate_terms=[0.0] * 4,
        outside_terms=[0.0] * 2,
    )


def _candidate_terms(channel: Channel, scale: Likelihood) -> Iterator[Floats]:
    """One value a row of the channel. A candidate that it does not list gets 0 for each."""
    yield 1 / channel.rank
    yield channel.z
    yield scale.typical_margin / (scale.typical_margin + (channel.top[channel.molecule] - channel.score))
    yield np.ones(len(channel.score))
