"""A search together with its answers: the only thing that a stage can learn from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, marked, run_numbers, stable_hashes
from casmi_spec.metric.ties import Outcome, outcome_of
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.search import Search
from casmi_spec.stats.sample import Sample

if TYPE_CHECKING:
    from casmi_spec.data.dataset import Answers
    from casmi_spec.stages.ranking.base import Ranker

_FITS_REMEMBERED = 16
# A few dozen coefficients are settled long before this, and the time and memory of a fit stay bounded.
_ROWS_TO_FIT = 1_000_000
_LEAST_MOLECULES_TO_FIT = 2_000

Model = TypeVar("Model")
Prediction = TypeVar("Prediction")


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

    @classmethod
    def of(cls, search: Search, answers: "Answers") -> "Training":
        return cls(search, answers.hit, answers.group, answers.weight)

    @property
    def sample(self) -> Sample:
        return Sample(self.group, self.weight)

    def on(self, search: Search) -> "Training":
        return replace(self, search=search)

    def take(self, molecules: Bools) -> "Training":
        hit = self.hit[molecules[self.search.pool.molecule]]
        return Training(self.search.take(molecules), hit, self.group[molecules], self.weight[molecules])

    def to_fit(self, allowed: Bools | None = None) -> "Training":
        """The allowed molecules (by default all) or, where they are very many, a fixed selection of them."""
        allowed = np.ones(len(self.group), dtype=bool) if allowed is None else allowed
        rows = sum((channel.length for channel in self.search.channels), np.zeros(len(allowed), dtype=int))
        index = np.flatnonzero(allowed)
        if rows[index].sum() <= _ROWS_TO_FIT:
            return self.take(allowed)
        index = index[np.argsort(stable_hashes(self.search.pool.ids[index]))]
        enough = max(_LEAST_MOLECULES_TO_FIT, int(np.searchsorted(np.cumsum(rows[index]), _ROWS_TO_FIT)))
        return self.take(marked(index[:enough], len(allowed)))

    def out_of_fold(
        self,
        held_out: Iterable[Bools],
        fit: Callable[["Training"], Model],
        predict: Callable[[Model, "Training"], Prediction],
    ) -> Iterator[Prediction]:
        """The one out-of-fold loop: for each set of molecules, `fit` sees only the other true structures."""
        for molecules in held_out:
            model = fit(self.to_fit(~np.isin(self.group, self.group[molecules])))
            yield predict(model, self.take(molecules))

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
