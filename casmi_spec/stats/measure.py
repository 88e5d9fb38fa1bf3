"""One number for each molecule, with what an interval or a test must know about it."""

from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.core.results import Interval


@dataclass(frozen=True)
class Measure:
    values: Floats
    refit: Floats | None = None
    """For values that depend on a fit: how much each moves when the fit is given other molecules.

    It is the difference between two fits on disjoint molecules, over the root of 2.
    """
    bounds: Interval = (0.0, 1.0)
    """The least and the most that any molecule could get."""

    def take(self, molecules: Bools) -> "Measure":
        refit = None if self.refit is None else self.refit[molecules]
        return replace(self, values=self.values[molecules], refit=refit)

    def __sub__(self, other: "Measure") -> "Measure":
        mine, theirs = (np.zeros(len(self.values)) if m.refit is None else m.refit for m in (self, other))
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        return Measure(self.values - other.values, mine - theirs, bounds)


def as_measure(values: Floats | Measure) -> Measure:
    """Plain values are taken to lie between 0 and 1, and to depend on no fit."""
    return values if isinstance(values, Measure) else Measure(values)
