"""Lower bounds on the MCES distance that need only each atom's own bonds, for many structures at once.

The distance is the bond order of both structures less twice what they share. Each bound overstates what is
shared, by forgetting how the atoms are joined. Sums run over both ends of a bond and count half orders, so a
single bond is 4.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from casmi_spec.chem.compiled import compiled
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Array, Bools, Floats, Ints

_ENVIRONMENTS = Task("bond graphs", "casmi_spec.chem.bond_graph:environments_of", 4e-4)
_UNITS_PER_BOND = 4

Bonds = list[tuple[int, int]]
"""An atom's bonds: the other element, and twice the order."""
Steps = Callable[[int, Bonds], Iterable[Hashable]]
"""Spells weights as unit steps (1, 2, ... up to the weight), so that pairing them off best is counting."""


def _bond_steps(element: int, bonds: Bonds) -> Iterable[Hashable]:
    return ((element, other, step) for other, order in bonds for step in range(order))


def _degree_steps(element: int, bonds: Bonds) -> Iterable[Hashable]:
    return ((element, step) for step in range(sum(order for _, order in bonds)))


def _degree_steps_by_neighbour(element: int, bonds: Bonds) -> Iterable[Hashable]:
    towards = Counter(other for other, order in bonds for _ in range(order))
    return ((element, other, step) for other, degree in towards.items() for step in range(degree))


def _count_table(rows: Iterable[Iterable[tuple[Hashable, int]]]) -> tuple[csr_array, list[Hashable]]:
    """From (label, count) pairs: a matrix with a column for each label, and the labels."""
    column: defaultdict[Hashable, int] = defaultdict(lambda: len(column))
    columns, counts, starts = [], [], [0]
    for row in rows:
        for label, count in row:
            columns.append(column[label])
            counts.append(count)
        starts.append(len(counts))
    parts = np.array(counts, np.int32), np.array(columns, np.int32), np.array(starts)
    return csr_array(parts, shape=(len(starts) - 1, len(column))), list(column)


def _counted_kinds(text: str) -> Iterable[tuple[Hashable, int]]:
    return ((kind, int(count)) for kind, count in (term.split("*") for term in text.split()))


def _atom_of(kind: str) -> tuple[int, Bonds]:
    element, *bonds = kind.split(",")
    return int(element), [(int(other), int(order)) for other, order in (bond.split(":") for bond in bonds)]


def _row(table: csr_array, row: int) -> tuple[Array, Array]:
    span = slice(table.indptr[row], table.indptr[row + 1])
    return table.indices[span], table.data[span]


class Bounds:
    """For the given structures, which are named by their index."""

    def __init__(self, texts: Sequence[str]) -> None:
        known = compute(_ENVIRONMENTS, texts)
        self._atoms, kinds = _count_table(_counted_kinds(known[text]) for text in texts)
        self.readable: Bools = np.diff(self._atoms.indptr) > 0
        atoms = [_atom_of(str(kind)) for kind in kinds]
        ways: list[Steps] = [_bond_steps, _degree_steps, _degree_steps_by_neighbour]
        steps = [_count_table(Counter(way(*atom)).items() for atom in atoms)[0] for way in ways]
        self._steps = [csr_array(self._atoms @ table) for table in steps]
        self._total = np.asarray(self._steps[0].sum(axis=1))
        self._kinds_of = lru_cache(2**16)(lambda one: np.repeat(*_row(self._atoms, one)))
        bonds = steps[0].toarray()
        self._shared_with = cache(lambda kind: np.minimum(bonds, bonds[kind]).sum(axis=1, dtype=float))

    def by_counts(self, one: int, others: Ints, enough: float) -> Floats:
        """The best of the bounds from bond types and weighted degrees, or any of them that is `enough`."""
        bounds = np.zeros(len(others))
        for table in self._steps:
            _raise(
                bounds,
                enough,
                one,
                others,
                self._total,
                table.indptr,
                table.indices,
                table.data,
                table.shape[1],
            )
        return bounds

    def by_assignment(self, one: int, others: Ints) -> Floats:
        """Stronger and slower: the atoms are paired off, each pair sharing what their own bonds allow."""
        gain = np.array([self._shared_with(kind) for kind in self._kinds_of(one).tolist()])
        shared = np.empty(len(others))
        for place, other in enumerate(others.tolist()):
            gains = gain.take(self._kinds_of(other), axis=1)
            shared[place] = gains[linear_sum_assignment(gains, maximize=True)].sum()
        bounds: Floats = _distance(self._total[others] + self._total[one], shared)
        return bounds


@compiled
def _raise(
    bounds: Floats,
    enough: float,
    one: int,
    others: Ints,
    total: Ints,
    start: Ints,
    column: Ints,
    count: Ints,
    width: int,
) -> None:
    """Raises those `bounds` that are not yet `enough` to the bounds from one sparse table of counts."""
    own = np.zeros(width, np.int32)
    for entry in range(start[one], start[one + 1]):
        own[column[entry]] = count[entry]
    for place, other in enumerate(others):
        if bounds[place] < enough:
            shared = min(total[one], total[other])
            if _distance(total[one] + total[other], shared) < enough:
                shared = 0
                for entry in range(start[other], start[other + 1]):
                    shared += min(own[column[entry]], count[entry])
            bounds[place] = max(bounds[place], _distance(total[one] + total[other], shared))


@compiled
def _distance(total: Any, shared: Any) -> Any:
    # What is truly shared is counted at both ends of its bonds, so it is even.
    return (total - 2 * (shared - shared % 2)) / _UNITS_PER_BOND
