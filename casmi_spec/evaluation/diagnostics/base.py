"""What every diagnostic is given, and what it gives back."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats, group_sum
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Record
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.declarations import ROLES
from casmi_spec.evaluation.crossfit import Scored, join_folds, outcome_under, refits, score_fitted
from casmi_spec.metric.ties import Outcome
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Fitted, fit_policy, unfitted
from casmi_spec.stages.gates import Gate
from casmi_spec.stages.gates.mute import Mute
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.search import Probabilities
from casmi_spec.stages.training import Training
from casmi_spec.stats.folds import Folds
from casmi_spec.stats.sample import Sample


class Diagnostic(Record):
    concern: bool = Field(description="Whether it found something to act on.")
    verdict: str


class FoldFit(NamedTuple):
    """One fold's molecules, and the policy and its first pass as fitted on the other folds."""

    test: Training
    policy: Fitted
    first_pass: Fitted
    without_each_channel: Floats
    """[channel, molecule]: the expected reciprocal rank when the policy is fitted and run without the channel."""


@dataclass(frozen=True)
class Subject:
    dataset: Dataset
    policy: Policy
    training: Training
    n_folds: int
    seed: int

    @property
    def sample(self) -> Sample:
        return self.training.sample

    @cached_property
    def folds(self) -> Folds:
        return self.sample.folds(self.n_folds, self.seed)

    @cached_property
    def fits(self) -> list[FoldFit]:
        names = [channel.name for channel in self.training.search.channels]

        def fit(train: Training) -> list[Fitted]:
            models = [fit_policy(policy, train) for policy in (self.policy, first_pass_of(self.policy))]
            for name in names:
                models.append(fit_policy(self.policy, train.refitting().on(train.search.silenced(name))))
                advance(1)
            return models

        def tested(models: list[Fitted], test: Training) -> FoldFit:
            whole, first_pass, *without = models
            outcomes = (
                outcome_under(model, test.on(test.search.silenced(name)))
                for name, model in zip(names, without, strict=True)
            )
            return FoldFit(test, whole, first_pass, np.array([each.expected for each in outcomes]))

        with progress("cross-fitting", len(self.folds) * len(names)) as advance:
            return list(self.training.out_of_fold(self.folds.held_out(), fit, tested))

    @cached_property
    def scored(self) -> Scored:
        if not self.policy.needs_fit():
            return score_fitted(unfitted(self.policy), self.training)
        scored = join_folds(self.training, self.folds, [score_fitted(f.policy, f.test) for f in self.fits])
        return replace(scored, refit=refits([self.policy], self.training, self.seed)[0])

    @cached_property
    def first_pass(self) -> Scored:
        return join_folds(self.training, self.folds, [score_fitted(f.first_pass, f.test) for f in self.fits])

    @cached_property
    def alone(self) -> dict[str, Outcome]:
        return {channel.name: self.training.alone(channel) for channel in self.training.search.channels}

    @cached_property
    def n_hits(self) -> Floats:
        """Right candidates in each molecule's pool, before any gate."""
        pool = self.training.search.pool
        return group_sum(pool.molecule, self.training.hit, pool.n_molecules)

    def independent(self, among: Bools | None = None) -> Bools:
        """One molecule for each true structure, since repeats of a structure are one draw."""
        return self.sample.one_for_each_structure(self.training.search.pool.ids, among)


def first_pass_of(policy: Policy) -> Policy:
    """The first pass as a policy of its own; a ranking with no probabilities gives way to the posterior."""
    gates = [Gate(then=Mute(role=role)) for role in ROLES if role not in policy.first_pass]
    return policy.having(
        gates=gates,
        slots=[],
        ranking=policy.ranking if policy.ranking.yields is Probabilities else Posterior(),
    )


def correlation(first: Floats, second: Floats) -> float | None:
    """None where either does not vary."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(first, second)[0, 1])
