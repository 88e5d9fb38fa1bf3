"""Ranked lists, and the one mechanism by which any rule rearranges them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from casmi_spec.core.arrays import (
    Array,
    Bools,
    Ints,
    best_first,
    group_any,
    marked,
    positions,
    run_numbers,
    run_starts,
    scattered,
)
from casmi_spec.stages.search import Scores, Search

# Sums of the same terms in another order differ in their last bits, and must still tie.
_DECIMALS = 12
Bids = tuple[Ints, Ints, Ints, Bools]
"""For each row: the gates' earliest slot, the slots that it waits for and is due at, and whether that is new."""


def rounded(scores: Scores) -> Array:
    return np.round(scores.value, _DECIMALS)


@dataclass(frozen=True)
class Lists:
    """Every admitted candidate, by molecule and then in order; those past the cutoff are the backfill."""

    search: Search
    scores: Scores
    candidate: Ints
    tie: Ints
    """Equal for rows that only the hash has put in this order."""
    claims: Ints | None = None
    """What earlier rules left binding; see `arranged`."""

    @classmethod
    def ranked(cls, search: Search, scores: Scores) -> "Lists":
        admitted = np.flatnonzero(search.admitted)
        molecule, value = search.pool.molecule[admitted], rounded(scores)[admitted]
        order = best_first(molecule, value)
        return cls(search, scores, admitted[order], run_numbers(molecule, value[order]))

    @cached_property
    def molecule(self) -> Ints:
        return self.search.pool.molecule[self.candidate]

    @cached_property
    def slot(self) -> Ints:
        return positions(self.molecule)

    @property
    def slotted(self) -> Bools:
        return self.slot <= self.search.cutoff

    def slot_of_candidates(self) -> Ints:
        """0 for a candidate that is not admitted."""
        return scattered(self.candidate, self.slot, self.search.pool.n_candidates).astype(np.int64)

    def rows(self, index: Ints | Bools) -> "Lists":
        claims = None if self.claims is None else self.claims[index]
        return replace(self, candidate=self.candidate[index], tie=self.tie[index], claims=claims)

    def told_apart_by(self, values: Array) -> "Lists":
        """Rows of a tie that have different values are no longer tied."""
        order = best_first(self.tie, values)
        tie = np.empty_like(self.tie)
        tie[order] = run_numbers(self.tie[order], values[order])
        return replace(self, tie=tie)

    def differs_from(self, other: "Lists") -> Bools:
        """The molecules whose slots hold other candidates, or the same in another order."""
        changed = (self.candidate != other.candidate) & self.slotted
        return group_any(self.molecule, changed, self.search.pool.n_molecules)

    def arranged(
        self, claims: Ints | None = None, *, lasting: bool = False, merit: Array | None = None
    ) -> "Lists":
        """Fill each slot with the first row that may take it; a row that is due goes ahead of the rest.

        `claims` is [row, 2]: the slot that a row must wait for and the slot at which it is due, 0 for none.
        Lasting claims bind later rules too, unless those make a claim for the same row. The gates' `earliest`
        outranks all. A slot that no row may take is free, so it is filled all the same. `merit` is what the
        claims were dealt out by, where rows of equal merit got theirs by the hash.
        """
        if claims is None and self.claims is None and self.search.earliest is None:
            return self
        none = np.zeros((len(self.candidate), 2), dtype=np.int32)
        older = none if self.claims is None else self.claims
        is_new = np.asarray((none if claims is None else claims).any(axis=1))
        merged = older if claims is None else np.where(is_new[:, None], claims, older)
        gate = none[:, 0] if self.search.earliest is None else self.search.earliest[self.candidate]
        bids = gate, merged[:, 0], merged[:, 1], is_new
        settled = self._told_apart_where_settled(bids, [gate, *(merged.T if merit is None else [merit])])
        order = self._order(np.arange(len(self.candidate)), bids)
        return replace(settled, claims=merged if lasting else older * ~is_new[:, None]).rows(order)

    def _order(self, start: Ints, bids: Bids) -> Ints:
        """The rows in their new order, if they began in the order `start`, which may shuffle ties."""
        gate, wait, due, is_new = bids[0][start], bids[1][start], bids[2][start], bids[3][start]
        breaks = ((np.maximum(gate, wait) > self.slot) & self.slotted) | ((due > 0) & (due < self.slot))
        rows = np.flatnonzero(group_any(self.molecule, breaks, self.search.pool.n_molecules)[self.molecule])
        order = start.copy()
        if len(rows):
            filled = _fill(
                self.search.cutoff, self.molecule[rows], gate[rows], wait[rows], due[rows], is_new[rows]
            )
            order[rows] = start[rows[filled]]
        return order

    def _told_apart_where_settled(self, bids: Bids, treatment: list[Array]) -> "Lists":
        """Splits a tie by how the rules treat its rows, but only if the hash no longer decides between them.

        That is so when each kind of row ends in the same slots whether it began first in the tie or last.
        """
        places = np.argsort(self.tie, kind="stable")
        tie = self.tie[places]
        if not any((run_starts(tie, values[places]) != run_starts(tie)).any() for values in treatment):
            return self
        rising = np.lexsort((*treatment, self.tie))
        kind = np.empty_like(self.tie)
        kind[rising] = run_numbers(tie, *(values[rising] for values in treatment))
        slot, totals = np.minimum(self.slot, self.search.cutoff + 1), []
        for within_tie in (rising, best_first(self.tie, kind)):
            start = np.empty_like(places)
            start[places] = within_tie
            totals.append(np.bincount(kind[self._order(start, bids)], slot))
        is_open = marked(self.tie[(totals[0] != totals[1])[kind]], int(tie[-1]) + 1)
        return self.told_apart_by(np.where(is_open[self.tie], -1, kind))


def _fill(cutoff: int, molecule: Ints, gate: Ints, wait: Ints, due: Ints, is_new: Bools) -> Ints:
    starts = np.flatnonzero(run_starts(molecule))
    row, count = np.arange(len(molecule)), len(molecule)
    slot_taken = np.full(count, cutoff + 1)
    # A row's bid is its position plus a penalty in multiples of `count`; the lowest bid wins the slot.
    not_due, waiting, gated, gone = (2 * cutoff + 1) * 2 ** np.arange(4, dtype=np.int64)
    for slot in range(1, cutoff + 1):
        penalty = np.where((due > 0) & (due <= slot), 2 * due.astype(np.int64) - is_new, not_due)
        penalty = np.where(wait > slot, waiting + np.minimum(wait, cutoff + 1), penalty) + gated * (
            gate > slot
        )
        winners = np.minimum.reduceat(np.where(slot_taken <= cutoff, gone, penalty) * count + row, starts)
        slot_taken[winners[winners < gone * count] % count] = slot
    return best_first(molecule, -slot_taken)
