"""A search together with its answers: the only thing that a stage can learn from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, run_numbers
from casmi_spec.metric.ties import Outcome, outcome_of
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.search import Search

if TYPE_CHECKING:
    from casmi_spec.stages.ranking.base import Ranker

_FITS_REMEMBERED = 16


@dataclass(frozen=True)
class Training:
    search: Search
    hit: Bools
    """For each candidate."""
    group: Ints
    """For each molecule; equal for equal true structures."""
    weight: Floats
    """For each molecule; 1 on average."""
    _memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    def on(self, search: Search) -> "Training":
        return replace(self, search=search)

    def take(self, molecules: Bools) -> "Training":
        hit = self.hit[molecules[self.search.pool.molecule]]
        return Training(self.search.take(molecules), hit, self.group[molecules], self.weight[molecules])

    def fit_once(self, ranker: "Ranker", fit: Callable[[], Any]) -> Any:
        """Policies that differ only in rules that leave the evidence alone share one fit."""
        evidence = self.search.channels, self.search.boost
        key = (ranker.model_dump_json(), *map(id, evidence))
        if key not in self._memo:
            if len(self._memo) >= _FITS_REMEMBERED:
                del self._memo[next(iter(self._memo))]
            # The evidence is kept so that its ids cannot be reused.
            self._memo[key] = fit(), evidence
        return self._memo[key][0]

    def outcome(self, candidate: Ints, tie: Ints) -> Outcome:
        """The score of lists given as candidates in final order."""
        pool = self.search.pool
        return outcome_of(
            pool.molecule[candidate], tie, self.hit[candidate], pool.n_molecules, self.search.cutoff
        )

    def alone(self, channel: Channel) -> Outcome:
        return self.outcome(channel.candidate, run_numbers(channel.molecule, channel.score))

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weight))
