"""A distribution kept as a hundred quantiles, small enough to store and enough to compare with another."""

import math

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats
from casmi_spec.core.results import Record
from casmi_spec.stats.sample import Sample

_LEVELS = (np.arange(100) + 0.5) / 100
_DIGITS = 6


class Spread(Record):
    n: int = Field(ge=1, description="The number of independent draws behind it.")
    quantiles: list[float] = Field(min_length=1, description="At evenly spaced levels, in rising order.")

    @classmethod
    def of(cls, values: Floats, sample: Sample) -> "Spread | None":
        """Over the molecules that have a value; None if none has."""
        counted = np.isfinite(values) & (sample.weight > 0)
        if not counted.any():
            return None
        values, sample = values[counted], sample.take(counted)
        order = np.argsort(values, kind="stable")
        quantiles = values[order][
            np.searchsorted(np.cumsum(sample.weight[order]), _LEVELS * sample.weight.sum())
        ]
        return cls(n=sample.n_structures, quantiles=[float(f"{value:.{_DIGITS}g}") for value in quantiles])

    @property
    def median(self) -> float:
        return self.quantiles[len(self.quantiles) // 2]

    @property
    def mean(self) -> float:
        return float(np.mean(self.quantiles))

    @property
    def standard_error(self) -> float:
        return float(np.std(self.quantiles)) / math.sqrt(self.n - 1) if self.n > 1 else math.inf

    @property
    def negated(self) -> "Spread":
        return Spread(n=self.n, quantiles=[-value for value in reversed(self.quantiles)])

    def distance(self, other: "Spread") -> float:
        """The largest gap between the two cumulative distributions (Kolmogorov and Smirnov), from 0 to 1."""
        points = [*self.quantiles, *other.quantiles]
        ours, theirs = (
            np.searchsorted(each.quantiles, points, side="right") / len(each.quantiles)
            for each in (self, other)
        )
        return float(np.abs(ours - theirs).max())

    def chance_to_one_side(self, other: "Spread") -> float:
        """The chance that all of `other` would lie so far in one tail of this. It can judge two or three draws."""
        ours = np.array(self.quantiles)
        tail = float(min(np.mean(ours <= other.quantiles[-1]), np.mean(ours >= other.quantiles[0])))
        if tail >= 0.5:
            return 1.0
        draws = np.arange(1, other.n + 1)
        return 2 * float(np.prod((tail * self.n + draws) / (self.n + draws)))

    def chance_distance(self, other: "Spread", alpha: float) -> float:
        """The distance that two samples of one distribution exceed with a probability of at most about `alpha`."""
        return math.sqrt(math.log(2 / alpha) / 2 * (1 / self.n + 1 / other.n))
