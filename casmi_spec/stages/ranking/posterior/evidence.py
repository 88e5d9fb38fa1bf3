"""The one shape in which a list or a prior enters the logit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from casmi_spec.core.arrays import Floats, Ints
from casmi_spec.stages.search import Search


@dataclass(frozen=True)
class Evidence:
    name: str
    coefficients: Mapping[Any, float]
    """By term."""
    candidate: Ints
    """The candidates that it speaks of. Every term is 0 for the others."""
    values: Callable[[Any], Floats]
    """A term's value for each of the rows that this evidence has."""
    for_candidates: Callable[[Floats], Floats]
    """From a value for each row to one for each of its candidates. It is linear."""
    source: Callable[[Any], object] = lambda _: None
    """The one object that a term's values depend on; None if they depend on more."""

    def over_pool(self, term: str, search: Search) -> Floats:
        values = np.zeros(search.pool.n_candidates)
        values[self.candidate] = self.for_candidates(self.values(term))
        return values

    def feature(self, term: str, search: Search) -> Floats:
        return search.centred(self.over_pool(term, search))


def summed(evidence: Iterable[Evidence], search: Search) -> Floats:
    """What it all adds to each candidate's log odds, centred in each pool."""
    total = np.zeros(search.pool.n_candidates)
    for each in evidence:
        first, *rest = each.coefficients
        own = each.coefficients[first] * each.values(first)
        for term in rest:
            own += each.coefficients[term] * each.values(term)
        total[each.candidate] += each.for_candidates(own)
    return search.centred(total)
