"""Ranked lists, and the one mechanism by which any rule rearranges them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from casmi_spec.core.arrays import (
    Array,
    Ints,
    Mask,
    best_first,
    group_any,
    positions,
    run_numbers,
    run_starts,
    scattered,
)
from casmi_spec.stages.search import Scores, Search

# Sums of the same terms in another order differ in their last bits, and must still tie.
_DECIMALS = 12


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
    def slotted(self) -> Mask:
        return self.slot <= self.search.cutoff

    def slot_of_candidates(self) -> Ints:
        """0 for a candidate that is not admitted."""
        return scattered(self.candidate, self.slot, self.search.pool.n_candidates).astype(np.int64)

    def rows(self, index: Ints | Mask) -> "Lists":
        return replace(self, candidate=self.candidate[index], tie=self.tie[index])

    def told_apart_by(self, values: Array) -> "Lists":
        """Rows that a rule treats differently are no longer tied."""
        order = best_first(self.tie, values)
        tie = np.empty_like(self.tie)
        tie[order] = run_numbers(self.tie[order], values[order])
        return replace(self, tie=tie)

    def differs_from(self, other: "Lists") -> Mask:
        """The molecules whose slots hold other candidates, or the same in another order."""
        changed = (self.candidate != other.candidate) & self.slotted
        return group_any(self.molecule, changed, self.search.pool.n_molecules)

    def arranged(self, wait_until: Ints | None = None, due_at: Ints | None = None) -> "Lists":
        """Fill each slot with the first row that may take it; a row that is due goes ahead of the rest.

        Both arguments have one slot a row, 0 for none. The gates' `earliest` outranks both. A slot that no
        row may take is free, so it is filled all the same.
        """
        none = np.zeros(len(self.candidate), dtype=np.int64)
        gate = none if self.search.earliest is None else self.search.earliest[self.candidate]
        wait, due = (none if slots is None else slots for slots in (wait_until, due_at))
        breaks = ((np.maximum(gate, wait) > self.slot) & self.slotted) | ((due > 0) & (due < self.slot))
        if not breaks.any():
            return self
        rows = np.flatnonzero(group_any(self.molecule, breaks, self.search.pool.n_molecules)[self.molecule])
        order = np.arange(len(self.candidate))
        order[rows] = rows[_fill(self.molecule[rows], gate[rows], wait[rows], due[rows], self.search.cutoff)]
        return self.rows(order)


def _fill(molecule: Ints, gate: Ints, wait: Ints, due: Ints, cutoff: int) -> Ints:
    starts = np.flatnonzero(run_starts(molecule))
    row, count = np.arange(len(molecule)), len(molecule)
    slot_taken = np.full(count, cutoff + 1)
    # A row's claim is its position plus a penalty in multiples of `count`; the lowest claim wins the slot.
    not_due, waiting, gated, gone = (cutoff + 1) * 2 ** np.arange(4)
    for slot in range(1, cutoff + 1):
        penalty = (
            np.where((due > 0) & (due <= slot), due, not_due)
            + waiting * (wait > slot)
            + gated * (gate > slot)
        )
        claims = np.where(slot_taken <= cutoff, gone, penalty) * count + row
        winners = np.minimum.reduceat(claims, starts)
        slot_taken[winners[winners < gone * count] % count] = slot
    return best_first(molecule, -slot_taken)
