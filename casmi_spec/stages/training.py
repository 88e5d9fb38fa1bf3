"""A search together with its answers: the only thing that a stage can learn from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, marked, run_numbers, stable_hashes
from casmi_spec.data.answers import Answers
from casmi_spec.metric.ties import Outcome, outcome_of
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.mask_check import require_masked
from casmi_spec.stages.search import Search
from casmi_spec.stats.sample import Sample

if TYPE_CHECKING:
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
    sample: Sample
    refits: bool = False
    """Whether a fit may start from an earlier one. It reaches the same optimum, but its last digits can differ."""
    precedents: dict[Any, Any] = field(default_factory=dict, repr=False)
    """What rankings have kept of their first fits on these molecules."""
    _memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, search: Search, answers: Answers) -> "Training":
        if answers.sample.masked and answers.sample.classes is not None:
            require_masked(search, answers.hit, answers.sample.classes, answers.declared_roles)
        return cls(search, answers.hit, answers.sample)

    @property
    def group(self) -> Ints:
        return self.sample.group

    @property
    def weight(self) -> Floats:
        return self.sample.weight

    def on(self, search: Search) -> "Training":
        return replace(self, search=search)

    def refitting(self) -> "Training":
        """For many fits that differ little, of which only the ranks are wanted."""
        return replace(self, refits=True)

    def take(self, molecules: Bools) -> "Training":
        hit = self.hit[molecules[self.search.pool.molecule]]
        return Training(self.search.take(molecules), hit, self.sample.take(molecules))

    def selection(self, allowed: Bools | None = None) -> Bools:
        """The allowed molecules (by default all) or, where they are very many, a fixed selection of them."""
        allowed = np.ones(len(self.sample), dtype=bool) if allowed is None else allowed
        rows = sum((channel.length for channel in self.search.channels), np.zeros(len(allowed), dtype=int))
        index = np.flatnonzero(allowed)
        if rows[index].sum() <= _ROWS_TO_FIT:
            return allowed
        index = index[np.argsort(stable_hashes(self.search.pool.ids[index]))]
        enough = max(_LEAST_MOLECULES_TO_FIT, int(np.searchsorted(np.cumsum(rows[index]), _ROWS_TO_FIT)))
        return marked(index[:enough], len(allowed))

    def to_fit(self, allowed: Bools | None = None) -> "Training":
        return self.take(self.selection(allowed))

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
        return self.sample.mean(values)
