"""The one shape in which a list or a prior enters the logit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from casmi_spec.core.arrays import Floats


@dataclass(frozen=True)
class Evidence:
    name: str
    coefficients: Mapping[Any, float]
    """By term."""
    values: Callable[[Any], Floats]
    """A term's value for each of the rows that this evidence has."""
    over_pool: Callable[[Floats], Floats]
    """From a value for each row to one for each candidate, centred in its pool. It is linear."""

    def feature(self, term: str) -> Floats:
        return self.over_pool(self.values(term))

    def total(self) -> Floats:
        first, *rest = self.coefficients
        total = self.coefficients[first] * self.values(first)
        for term in rest:
            total += self.coefficients[term] * self.values(term)
        return self.over_pool(total)
