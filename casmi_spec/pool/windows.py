"""The molecules that a pool is for, and which masses fall in whose window."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from casmi_spec.core import limits
from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.data.molecules import Molecules, read_ids
from casmi_spec.data.precursors import Precursors
from casmi_spec.io.source import Source

WITHOUT_WINDOW = (
    "The molecules with no usable precursor and adduct, and so with no candidates, each with the reason."
)

Ids = Source | Collection[str]
"""A table with `molecule_id`, or the ids themselves."""


def spans(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every index from each start up to its stop, after the number of the span that it is in."""
    sizes = stops - starts
    require_room(int(sizes.sum()))
    span = np.repeat(np.arange(len(sizes)), sizes)
    return span, np.arange(len(span)) + (stops - np.cumsum(sizes))[span]


def require_room(rows: int) -> None:
    if rows > limits.POOL_ROWS:
        raise InputError(
            f"the pool would pass the limit of {limits.POOL_ROWS:,} rows; narrow --ppm, or take fewer molecules"
        )


@dataclass(frozen=True)
class Ranges:
    """Ranges of mass with both ends included."""

    low: Floats
    """Rising."""
    reach: Floats
    """The highest mass of this range and all before it."""

    @classmethod
    def of(cls, low: Floats, high: Floats) -> "Ranges":
        order = np.argsort(low)
        return cls(low[order], np.maximum.accumulate(high[order]))

    def overlap(self, low: Floats, high: Floats) -> Bools:
        last = np.searchsorted(self.low, high, side="right") - 1
        return np.append(self.reach, -np.inf)[last] >= low


@dataclass(frozen=True)
class Windows:
    ids: list[str]
    precursors: Precursors
    ppm: float
    floor_mda: float

    @classmethod
    def of(cls, molecules: Molecules, ids: Ids | None, ppm: float, floor_mda: float) -> "Windows":
        require_widths(ppm, floor_mda)
        if ids is not None and not isinstance(ids, list | tuple | set | frozenset):
            ids = read_ids(cast(Source, ids), may_be_empty=True)
        chosen = sorted(set(molecules.ids if ids is None else ids))
        if absent := sorted(set(chosen).difference(molecules.ids)):
            raise InputError(
                f"{molecules.name}: has no row for {counted(len(absent), 'molecule')}: {examples(absent)}; add them"
            )
        try:
            precursors = Precursors.of(molecules.aligned(chosen), chosen)
        except InputError as error:
            raise InputError(f"{molecules.name}: {error}") from None
        if unusable := precursors.unusable:
            first, reason = next(iter(unusable.items()))
            if ids is None and len(unusable) == len(chosen):
                raise InputError(f"{molecules.name}: no molecule has a mass window; for {first!r}, {reason}")
            molecule_count = counted(len(unusable), "molecule")
            log.warning(f"no mass window, and so no candidates, for {molecule_count}: {examples(unusable)}")
        return cls(chosen, precursors, ppm, floor_mda)

    def ranges(self, shifts: Sequence[float] = (0.0,)) -> Ranges:
        """The masses that one of the shifts would bring into a window."""
        _, *ends = self.precursors.mass_ranges(self.ppm, self.floor_mda)
        return Ranges.of(*(np.subtract.outer(end, shifts).ravel() for end in ends))

    def holds(self, molecule: Ints, mass: Floats) -> Bools:
        return self.precursors.holds(molecule, mass, self.ppm, self.floor_mda)

    def matches(self, mass: Floats) -> tuple[Ints, Ints]:
        """Each molecule with each row of the rising `mass` that is in the window of any of its ions."""
        owner, *ends = self.precursors.mass_ranges(self.ppm, self.floor_mda)
        span, row = spans(*(np.searchsorted(mass, end) for end in ends))
        inside = self.holds(owner[span], mass[row])
        return owner[span[inside]], row[inside]


def require_widths(*widths: float) -> None:
    for width in widths:
        if not 0 <= width < math.inf:
            raise InputError(f"a mass window is {width} wide; give --ppm and --floor-mda as numbers from 0")
