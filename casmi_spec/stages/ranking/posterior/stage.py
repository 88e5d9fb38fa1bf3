from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from casmi_spec.core.arrays import Floats, group_sum, ratio
from casmi_spec.core.defaults import CLASS_PRIOR
from casmi_spec.stages.base import fitted, learned_field
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking import stone
from casmi_spec.stages.ranking.base import Ranker, finished
from casmi_spec.stages.ranking.logit import Choices, normalised
from casmi_spec.stages.ranking.posterior import belief
from casmi_spec.stages.ranking.posterior.declared import ABSOLUTE_TERMS, PosteriorTerms, relative_terms
from casmi_spec.stages.ranking.posterior.evidence import Evidence, summed
from casmi_spec.stages.ranking.posterior.fitting import best_coefficients
from casmi_spec.stages.ranking.posterior.learned import PosteriorFit
from casmi_spec.stages.ranking.posterior.list_terms import joint_lists, list_evidence, outside_values, votes
from casmi_spec.stages.ranking.posterior.priors import columns_in, is_optional, prior_evidence
from casmi_spec.stages.search import Probabilities, Scores, Search
from casmi_spec.stages.training import Training

PerClass = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=3, max_length=3)]

# Rounding hides the last bits, which vary with the machine's linear algebra.
_DECIMALS = 6


class Posterior(Ranker):
    """Weighs the evidence of all lists together, and gives each candidate its probability of being the answer."""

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
        description="The upper limit of any `detection`, and of any confidence that a condition reads.",
    )
    penalty: float = Field(
        15,
        ge=1e-3,
        le=1e6,
        description="Without `terms`, the L2 penalty on a channel's departure from a typical engine's shape.",
    )
    terms: PosteriorTerms | None = Field(
        None,
        description="Its terms and their starting coefficients. By default it has the four terms that compare a "
        "candidate with its own list, and needs a fit.",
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

    def runs_unfitted(self) -> bool:
        return self.terms is not None

    def reads_absolute_scores(self) -> bool:
        return not ABSOLUTE_TERMS.isdisjoint(self._terms.lists)

    def columns_read(self) -> list[str]:
        return [entry.column for entry in self._terms.priors if not is_optional(entry.column)]

    def prior_columns(self, search: Search) -> list[str]:
        """The columns of this data that it reads as priors."""
        return [each.name for each in self._prior_evidence(self._priors_of(search), search)]

    def prior_features(self, search: Search) -> Iterator[Floats]:
        """Each term of those priors, as one value for each candidate, centred in its pool."""
        for each in self._prior_evidence(self._priors_of(search), search):
            yield from (each.feature(term, search) for term in each.coefficients)

    def without_priors(self) -> Self:
        """The same ranking with no prior. A fitted one keeps its other coefficients."""
        return self.having(
            terms=self.terms and self.terms.having(priors=[]),
            learned=self.learned and self.learned.having(priors={}),
        )

    def learn(self, training: Training) -> Self:
        search, lists = training.search, self._lists(training.search)
        start, all_votes = self._start(lists, search), votes(lists, search)
        features = [
            (each, term)
            for each in self._evidence(start, lists, search, all_votes)
            for term in each.coefficients
        ]
        inside_offset, outside_offset = self._log_prior(search)
        choices = Choices.of(
            training,
            inside=np.zeros((0, search.size.sum())),
            outside=np.array(list(_outside_values(start, lists, search, outside_offset, all_votes))),
            offsets=(finished(inside_offset, search), outside_offset),
        )
        columns, n_structures = columns_in(search.pool, self._terms.priors), training.sample.n_structures
        covariance = belief.covariance(self._terms, start, columns, n_structures)
        coefficients = best_coefficients(training, features, choices, belief.as_vector(start), covariance)
        return self.having(learned=belief.with_vector(start, coefficients.round(_DECIMALS)))

    def evidence(self, channel: Channel, search: Search) -> Floats:
        lists = self._lists(search)
        every = list_evidence(lists, self._current(lists, search).channels, votes(lists, search))
        weighted = summed((each for each in every if each.name == channel.name), search)
        return ratio(weighted, self.weight(channel)[search.pool.molecule])

    def contributions(self, search: Search) -> Iterator[tuple[str | None, str, Floats]]:
        """What moves each candidate's log odds within its pool: the list or prior, the term, and the amounts."""
        lists = self._lists(search)
        fit = self._current(lists, search)
        yield None, "class_prior", search.centred(self._log_prior(search)[0] * search.admitted)
        for each in list_evidence(lists, fit.channels, votes(lists, search)):
            for term, coefficient in each.coefficients.items():
                yield each.name, term, coefficient * each.feature(term, search)
        for each in self._prior_evidence(fit, search):
            yield each.name, each.name, summed([each], search)

    def apply(self, search: Search) -> Scores:
        lists = self._lists(search)
        fit = self._current(lists, search)
        inside, outside = self._log_prior(search)
        all_votes = votes(lists, search)
        inside = finished(inside + summed(self._evidence(fit, lists, search, all_votes), search), search)
        if self.learned is None:
            return Scores(inside)
        weights = [*fit.pool_terms, *(w for each in lists for w in fit.channels[each.name].outside_terms)]
        terms = zip(weights, _outside_values(fit, lists, search, outside, all_votes), strict=True)
        inside, outside = normalised(
            search.pool.molecule, inside, outside + sum(weight * term for weight, term in terms)
        )
        return Probabilities(inside, np.exp(inside), 0.0 - np.expm1(outside), self.detection_cap)

    @property
    def _terms(self) -> PosteriorTerms:
        return self.terms or relative_terms(self.penalty)

    def _lists(self, search: Search) -> list[Channel]:
        """The channels and their joint lists, each with its whole weight."""
        # A channel is kept as it is where it can be, as it remembers its ranks.
        channels = [
            each if self._declared_weight(each) == 1 else replace(each, weight=self.weight(each))
            for each in search.channels
        ]
        joint = joint_lists(channels, self._terms.same_scale, search)
        return [
            *channels,
            *(each for each in joint if not self.learned or each.name in self.learned.channels),
        ]

    def _start(self, lists: Sequence[Channel], search: Search) -> PosteriorFit:
        return belief.starting_point(self._terms, lists, search, shared=self.runs_unfitted())

    def _current(self, lists: Sequence[Channel], search: Search) -> PosteriorFit:
        if self.learned is None and self.runs_unfitted():
            return self._start(lists, search)
        return fitted(self.learned)

    def _priors_of(self, search: Search) -> PosteriorFit:
        return self.learned or self._start([], search)

    def _evidence(
        self, fit: PosteriorFit, lists: Sequence[Channel], search: Search, all_votes: Floats
    ) -> Iterator[Evidence]:
        yield from list_evidence(lists, fit.channels, all_votes)
        yield from self._prior_evidence(fit, search)

    def _prior_evidence(self, fit: PosteriorFit, search: Search) -> Iterator[Evidence]:
        present = columns_in(search.pool, self._terms.priors)
        return (prior_evidence(name, each, search) for name, each in fit.priors.items() if name in present)

    def _log_prior(self, search: Search) -> tuple[Floats, Floats]:
        return stone.log_prior(
            search, stone.class_weights(search, self.class_prior, self.detection_cap), self.coverage
        )


def _outside_values(
    fit: PosteriorFit, lists: Sequence[Channel], search: Search, log_prior: Floats, all_votes: Floats
) -> Iterator[Floats]:
    yield np.ones(search.pool.n_molecules)
    yield np.log(np.maximum(search.size, 1) / search.cutoff)
    yield log_prior
    if fit.support is not None:
        # The lists' terms are centred in each pool, which would leave a pool of one with no evidence at all.
        total = group_sum(search.pool.molecule, all_votes, search.pool.n_molecules)
        yield ratio(total, search.size) / np.sqrt(max(len(fit.channels), 1))
    for each in lists:
        yield from outside_values(each, fit.channels[each.name])
