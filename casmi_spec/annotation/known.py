"""The answers that a laboratory has for some of its features, such as standards."""

from dataclasses import dataclass

import numpy as np

from casmi_spec.core.arrays import Bools, Ints
from casmi_spec.data.identity import hits
from casmi_spec.data.pool import Pool
from casmi_spec.data.truth import Truth
from casmi_spec.policy.drift import drift_between
from casmi_spec.policy.inputs import inputs_of
from casmi_spec.stages.search import Search
from casmi_spec.stages.training import Training
from casmi_spec.stats.sample import Sample


@dataclass(frozen=True)
class KnownAnswers:
    """The truth's other columns are left behind: only known features have them, so no rule may read them."""

    known: Bools
    """For each molecule of the pool."""
    hit: Bools
    """For each candidate of the pool; False where the answer is not known."""
    group: Ints
    """For each molecule of the pool: equal for equal true structures, and -1 where the answer is not known."""

    @classmethod
    def of(cls, truth: Truth, pool: Pool) -> "KnownAnswers":
        """Every id of the truth must be one of the pool's."""
        answered = set(truth.ids)
        known = np.array([molecule in answered for molecule in pool.ids])
        hit, group = np.zeros(pool.n_candidates, dtype=bool), np.full(pool.n_molecules, -1)
        hit[known[pool.molecule]] = hits(pool.take(known), truth)
        group[known] = truth.groups()
        return cls(known, hit, group)

    @property
    def n_structures(self) -> int:
        return len(np.unique(self.group[self.known]))

    def differences_from_the_rest(self, search: Search) -> list[str]:
        """Ways in which the other features' evidence is unlike theirs, so that they cannot vouch for it."""
        # A feature with no candidate has no top hit, so it plays no part on either side.
        known, rest = self.known & (search.size > 0), ~self.known & (search.size > 0)
        if not (known.any() and rest.any()):
            return []
        sample = Sample.of(self.group[known])
        return drift_between(inputs_of(search.take(known), sample), inputs_of(search.take(rest))).differences

    def training(self, search: Search) -> Training:
        return Training(search, self.hit, Sample.of(self.group)).take(self.known)
