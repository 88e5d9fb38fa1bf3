"""An upper bound on what two structures share, tightened step by step, for many pairs at once.

Pairing off atoms by their own bonds overstates what is shared, because a bond may be matched one way at one
end and another way at the other. Moving a matched bond's worth between its two ends changes no real mapping's
value, so the bound holds after any such move. Moves that make the ends agree tighten it (a Lagrangian dual,
ascended on a smoothed form).

A *match* is two atoms of one element, one from each structure. An *end* is a match with a bond of each atom.
Sums never go through BLAS, whose rounding would make a pair's outcome depend on the other pairs.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import permutations

import numpy as np

from casmi_spec.chem.bond_graph import MOST_BONDS, BondGraph
from casmi_spec.core.arrays import Array, Bools, Floats, Ints

_SINKHORN_STEPS = 3
_STEP, _MOMENTUM = 0.36, 0.6
# Adding and taking away this rounds to a multiple of 2**-12, so that worth is moved and summed without error.
_ROUNDER = np.float32(3072)
# Smaller odds would leave single precision, and be slow.
_LEAST_LOG_ODDS, _LEAST_ODDS = -40, 1e-18
# Matches are held in one block for each number of bonds, so that few pay for the 24 ways to pair off four.
_SIZES = range(2, MOST_BONDS + 1)
_ENDS_OF_PAIRINGS = {
    size: np.array(list(permutations(range(size)))) + size * np.arange(size) for size in _SIZES
}
_PAIRINGS_OF_ENDS = {
    size: np.array([np.flatnonzero((ends == end).any(axis=1)) for end in range(size**2)])
    for size, ends in _ENDS_OF_PAIRINGS.items()
}


def _added(rows: Iterable[Array]) -> Array:
    return reduce(np.add, rows)


class _Atoms:
    """The atoms of several structures, numbered through. Arrays about bonds are [place, atom]."""

    def __init__(self, graphs: Sequence[BondGraph]) -> None:
        self.count = np.array([len(graph.element) for graph in graphs])
        self.start, self.pair = (
            np.cumsum(self.count) - self.count,
            np.repeat(np.arange(len(graphs)), self.count),
        )
        self.element = np.concatenate([graph.element for graph in graphs])
        neighbour, weight, way_back = (
            np.concatenate(own).T for own in zip(*(g.bonds for g in graphs), strict=True)
        )
        self.neighbour = np.ascontiguousarray(neighbour + self.start[self.pair])
        self.weight = np.ascontiguousarray(weight, np.float32)
        self.way_back = np.ascontiguousarray(way_back)
        self.degree = np.count_nonzero(weight, axis=0)
        self.price = np.zeros(len(self.pair))


class Ascent:
    def __init__(self, firsts: Sequence[BondGraph], seconds: Sequence[BondGraph]) -> None:
        ours, theirs = self._ours, self._theirs = _Atoms(firsts), _Atoms(seconds)
        # Each pair has a table of our atoms by theirs, and the tables lie one after another in cells.
        width = theirs.count[ours.pair]
        self._row_start = np.cumsum(width) - width
        offset = self._row_start - theirs.start[ours.pair]
        one = np.repeat(np.arange(len(width)), width)
        other = np.arange(len(one)) - offset[one]
        size = np.maximum(np.maximum(ours.degree[one], theirs.degree[other]), _SIZES[0])
        size[ours.element[one] != theirs.element[other]] = 0
        blocks = [np.flatnonzero(size == each) for each in _SIZES]
        self._counts, self._cell = np.array([len(block) for block in blocks]), np.concatenate(blocks)
        self._one, self._other, self._n_cells = one[self._cell], other[self._cell], len(one)

        first_end, stride, start = np.zeros(len(one), np.intp), np.zeros(len(one), np.intp), 0
        for each, block in zip(_SIZES, blocks, strict=True):
            first_end[block], stride[block] = start + np.arange(len(block)), len(block)
            start += each**2 * len(block)
        worth, opposite = [], []
        for each, block in zip(_SIZES, blocks, strict=True):
            our, their = one[block], other[block]
            far = offset[ours.neighbour[:each, our]][:, None] + theirs.neighbour[:each, their]
            shared = np.minimum(ours.weight[:each, our][:, None], theirs.weight[:each, their]) * (
                size[far] > 0
            )
            place = ours.way_back[:each, our][:, None] * size[far] + theirs.way_back[:each, their]
            worth.append(shared.ravel())
            opposite.append((first_end[far] + place * stride[far]).ravel())
        self._worth = np.concatenate(worth)
        # An end that matches nothing is its own opposite, so it never moves.
        self._opposite = np.where(self._worth > 0, np.concatenate(opposite), np.arange(start))
        self._move = np.zeros(start, np.float32)

    def step(self, temperature: float) -> None:
        best, log_odds, shares = [], [], []
        blocks = np.split(np.maximum(self._worth, 0), np.cumsum(self._counts * np.square(_SIZES))[:-1])
        for size, block in zip(_SIZES, blocks, strict=True):
            # An end whose worth has become negative is better left unmatched.
            odds = _added(block.reshape(size**2, -1)[ends] for ends in _ENDS_OF_PAIRINGS[size].T)
            best.append(odds.max(axis=0))
            odds -= best[-1]
            odds *= 1 / temperature
            np.exp(np.maximum(odds, _LEAST_LOG_ODDS, out=odds), out=odds)
            shares.append(_added(odds[pairings] for pairings in _PAIRINGS_OF_ENDS[size].T))
            log_odds.append(np.log(_added(shares[-1][:size])))
        self._best, spread = np.concatenate(best), np.concatenate(log_odds)
        self._likelihood = self._soft_assignment(self._best + temperature * spread, temperature)
        scale = np.maximum(self._likelihood, _LEAST_ODDS).astype(np.float32) * np.exp(-spread)
        scales = np.split(scale, np.cumsum(self._counts)[:-1])
        wish = np.concatenate([(share * own).ravel() for share, own in zip(shares, scales, strict=True)])
        np.log(wish, out=wish)
        wish *= temperature
        wish += np.minimum(self._worth, 0)
        self._move *= _MOMENTUM
        self._move += _STEP * (wish.take(self._opposite) - wish)
        self._worth += (self._move + _ROUNDER) - _ROUNDER

    def _soft_assignment(self, gain: Floats, temperature: float) -> Floats:
        """Sinkhorn steps in which an atom may stay unmapped. The atoms' prices carry the scaling over."""
        one, other, ours, theirs = self._one, self._other, self._ours.price, self._theirs.price
        odds: Floats = np.exp((gain - ours[one] - theirs[other]) / temperature)
        for _ in range(_SINKHORN_STEPS):
            for atom, price in ((one, ours), (other, theirs)):
                total = np.bincount(atom, odds, len(price)) + np.exp(-price / temperature)
                odds /= total[atom]
                price += temperature * np.log(total)
        return odds

    def tables(self, pairs: Ints) -> Iterable[tuple[Floats, Floats]]:
        """For each pair, atoms by atoms: twice the most that a match can share, and how likely it is."""
        cells = np.zeros((2, self._n_cells))
        cells[0, self._cell], cells[1, self._cell] = self._best, self._likelihood
        for pair in pairs.tolist():
            start, shape = (
                self._row_start[self._ours.start[pair]],
                (self._ours.count[pair], self._theirs.count[pair]),
            )
            gain, likelihood = cells[:, start : start + shape[0] * shape[1]]
            yield gain.reshape(shape), likelihood.reshape(shape)

    def keep(self, pairs: Bools) -> None:
        """Spend no more work on the other pairs."""
        matches = pairs[self._ours.pair[self._one]]
        blocks = np.split(matches, np.cumsum(self._counts)[:-1])
        ends = np.flatnonzero(
            np.concatenate([np.tile(own, n**2) for n, own in zip(_SIZES, blocks, strict=True)])
        )
        number = np.empty(len(self._worth), np.intp)
        number[ends] = np.arange(len(ends))
        self._opposite, self._worth, self._move = (
            number[self._opposite[ends]],
            self._worth[ends],
            self._move[ends],
        )
        self._one, self._other, self._cell = self._one[matches], self._other[matches], self._cell[matches]
        self._counts = np.array([block.sum() for block in blocks])
