"""The score when the truth is tied with other candidates, and the score of no skill at all."""

from dataclasses import dataclass

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, group_sum, positions, ratio, run_starts, scattered


@dataclass(frozen=True)
class Outcome:
    """Each array has one value for each molecule. Ranks past the cutoff are 0; the rest are reciprocal ranks."""

    rank: Ints
    """With ties broken as in the list."""
    in_pool: Bools
    best: Floats
    expected: Floats
    worst: Floats
    recall: Floats
    """The chance of a slot, over the orders of the ties."""
    n_ahead: Ints
    """The candidates that come before the tie that holds the first hit."""
    n_tied: Ints
    n_tied_hits: Floats

    def found_within(self, cutoff: int) -> Floats:
        """[k - 1, molecule]: the chance of a hit in the first k slots, over the orders of the ties."""
        within_tie = first_hit_chances(self.n_tied, self.n_tied_hits, cutoff).cumsum(axis=0).clip(max=1)
        place = np.arange(cutoff)[:, None] - self.n_ahead
        return np.where(place >= 0, np.take_along_axis(within_tie, place.clip(min=0), axis=0), 0.0)


def outcome_of(molecule: Ints, tie: Ints, hit: Bools, n_molecules: int, cutoff: int) -> Outcome:
    """Score lists given as rows in final order. Rows of a molecule with one `tie` label could swap places."""
    start = np.searchsorted(molecule, np.arange(n_molecules, dtype=molecule.dtype))
    hits = np.flatnonzero(hit)
    first = hits[run_starts(molecule[hits])]
    deciding_tie = np.full(n_molecules, -1, dtype=np.int64)
    deciding_tie[molecule[first]] = tie[first]

    tied = np.flatnonzero(tie == deciding_tie[molecule])
    owner, place = molecule[tied], positions(molecule[tied])
    slot = tied - start[owner] + 1
    gain = np.where(slot <= cutoff, 1 / slot, 0.0)
    size = np.bincount(owner, minlength=n_molecules)
    n_hits = group_sum(owner, hit[tied], n_molecules)
    chance = np.zeros(len(tied))
    for index, of_place in enumerate(first_hit_chances(size, n_hits, min(cutoff, size.max(initial=0))), 1):
        chance[place == index] = of_place[owner[place == index]]

    rank = scattered(molecule[first], first - start[molecule[first]] + 1, n_molecules).astype(np.int64)
    return Outcome(
        rank=np.where(rank <= cutoff, rank, 0),
        in_pool=rank > 0,
        best=group_sum(owner, gain * (place == 1), n_molecules),
        expected=group_sum(owner, gain * chance, n_molecules),
        worst=group_sum(owner, gain * (place == (size - n_hits + 1)[owner]), n_molecules),
        recall=group_sum(owner, (gain > 0) * chance, n_molecules),
        n_ahead=scattered(owner[place == 1], slot[place == 1] - 1, n_molecules).astype(np.int64),
        n_tied=size,
        n_tied_hits=n_hits,
    )


def first_hit_chances(size: Ints, n_hits: Floats, places: int) -> Floats:
    """[place, list]: the chance that a shuffled list has its first hit at each of its first `places`."""
    chances = np.zeros((places, len(size)))
    unfound = np.ones(len(size))
    for place in range(places):
        chances[place] = unfound * np.clip(ratio(n_hits, size - place), 0, 1)
        unfound -= chances[place]
    return chances


def no_skill(size: Ints, n_hits: Floats, cutoff: int) -> Floats:
    """The expected reciprocal rank of shuffled pools: H(min(n, cutoff)) / n where one of n is right."""
    expected: Floats = (first_hit_chances(size, n_hits, cutoff) / np.arange(1, cutoff + 1)[:, None]).sum(
        axis=0
    )
    return expected
