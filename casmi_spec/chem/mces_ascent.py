"""An upper bound on what two structures share, tightened step by step.

Pairing off atoms by their own bonds overstates what is shared, because a bond may be matched one way at one
end and another way at the other. Moving a matched bond's worth between its two ends changes no real mapping's
value, so the bound holds after any such move. Moves that make the ends agree tighten it (a Lagrangian dual,
ascended on a smoothed form).

A *match* is two atoms of one element, one from each structure. An *end* is a match with a bond of each atom, and
a *pairing* is a way to pair off the bonds of a match.
"""

import math
from itertools import permutations, product
from typing import Any

import numpy as np

from casmi_spec.chem.bond_graph import MOST_BONDS, BondGraph, Bonds
from casmi_spec.chem.compiled import compiled
from casmi_spec.core.arrays import Array, Bools, Floats

_SINKHORN_STEPS = 3
_STEP, _MOMENTUM = 0.5, 0.5
# A pairing multiplies the odds of up to four ends. An overflow would spoil the bound.
_MOST_LOG_ODDS = 150.0
_TINY = 1e-300


def _pairings() -> tuple[Array, Array]:
    """By the two atoms' numbers of bonds: how many pairings there are, and the ends of each."""
    sizes = MOST_BONDS + 1, MOST_BONDS + 1
    count, ends = (
        np.zeros(sizes, np.uint8),
        np.zeros((*sizes, math.factorial(MOST_BONDS), MOST_BONDS), np.uint8),
    )
    for ours, theirs in product(range(MOST_BONDS + 1), repeat=2):
        ways = {
            tuple(a * theirs + b for a, b in enumerate(order) if a < ours and b < theirs)
            for order in permutations(range(max(ours, theirs)))
        }
        count[ours, theirs] = len(ways)
        ends[ours, theirs, : len(ways), : min(ours, theirs)] = sorted(ways)
    return count, ends


_N_PAIRINGS, _PAIRINGS = _pairings()
# Unsigned numbers spare every look-up the test for a negative index.
_MATCH = np.dtype(
    [(name, np.uint32) for name in ("one", "other", "n_ours", "n_theirs", "first_end")]
    + [(name, float) for name in ("odds", "chance")],
    align=True,
)
_LINK = np.dtype(
    [(name, np.uint32) for name in ("end", "opposite", "near", "far")] + [("move", float)], align=True
)


class Ascent:
    def __init__(self, first: BondGraph, second: BondGraph, allowed: Bools) -> None:
        """`allowed` marks the matches, atoms by atoms."""
        self._ends = _ends(first.bonds, second.bonds, allowed)
        self._prices = np.zeros(len(first.element)), np.zeros(len(second.element))

    def advance(self, temperatures: Floats) -> tuple[Floats, Floats]:
        """Takes a step at each. Returns, atoms by atoms, twice the most that a match can share, and its chance."""
        return _advance(*self._ends, *self._prices, temperatures)


@compiled
def _ends(ours: Bonds, theirs: Bonds, allowed: Bools) -> tuple[Array, Array, Floats]:
    """The matches, the links from each end to the opposite end of the same two bonds, and each end's worth."""
    number = np.empty(allowed.shape, np.intp)
    matches, n_matches, n_ends = np.empty(number.size, _MATCH), 0, 0
    for one in range(allowed.shape[0]):
        for other in range(allowed.shape[1]):
            number[one, other] = -1
            if allowed[one, other]:
                number[one, other], match = n_matches, matches[n_matches]
                match.one, match.other, match.first_end = one, other, n_ends
                match.n_ours, match.n_theirs = ours.degree[one], theirs.degree[other]
                n_matches, n_ends = n_matches + 1, n_ends + ours.degree[one] * theirs.degree[other]
    worth, links, n_links = np.zeros(n_ends), np.empty(n_ends // 2, _LINK), 0
    for near in range(n_matches):
        one, other = matches[near].one, matches[near].other
        for a in range(ours.degree[one]):
            for b in range(theirs.degree[other]):
                far = number[ours.neighbour[one, a], theirs.neighbour[other, b]]
                if far > near:
                    link, n_links = links[n_links], n_links + 1
                    link.near, link.far, link.move = near, far, 0
                    link.end = _end(matches[near], a, b)
                    link.opposite = _end(matches[far], ours.way_back[one, a], theirs.way_back[other, b])
                    worth[link.end] = worth[link.opposite] = min(ours.weight[one, a], theirs.weight[other, b])
    return matches[:n_matches], links[:n_links], worth


@compiled
def _end(match: Any, our_bond: int, their_bond: int) -> Any:
    return match.first_end + our_bond * match.n_theirs + their_bond


@compiled
def _advance(
    matches: Array, links: Array, worth: Floats, our_price: Floats, their_price: Floats, temperatures: Floats
) -> tuple[Floats, Floats]:
    odds = np.ones(len(worth))
    for temperature in temperatures:
        for link in links:
            for end in (link.end, link.opposite):
                odds[end] = math.exp(min(worth[end] / temperature, _MOST_LOG_ODDS))
        share = _sum_pairings(matches, odds)
        _assign_softly(matches, our_price, their_price, temperature)
        for link in links:
            near, far = matches[link.near], matches[link.far]
            here = share[link.end] / near.odds * near.chance + _TINY
            there = share[link.opposite] / far.odds * far.chance + _TINY
            wish = _MOMENTUM * link.move + _STEP * temperature * math.log(there / here)
            link.move = min(max(wish, -worth[link.end]), worth[link.opposite])
            worth[link.end] += link.move
            worth[link.opposite] -= link.move
    shape = len(our_price), len(their_price)
    gain, chance = np.zeros(shape), np.zeros(shape)
    for match in matches:
        best = 0.0
        for pairing in range(_N_PAIRINGS[match.n_ours, match.n_theirs]):
            own = 0.0
            for place in range(min(match.n_ours, match.n_theirs)):
                own += worth[match.first_end + _PAIRINGS[match.n_ours, match.n_theirs, pairing, place]]
            best = max(best, own)
        gain[match.one, match.other], chance[match.one, match.other] = best, match.chance
    return gain, chance


@compiled
def _sum_pairings(matches: Array, odds: Floats) -> Floats:
    """Sets each match's odds to the sum over its pairings. Returns each end's share, from those that hold it."""
    share = np.zeros(len(odds))
    for match in matches:
        n_ours, n_theirs, first, total = match.n_ours, match.n_theirs, match.first_end, 0.0
        for pairing in range(_N_PAIRINGS[n_ours, n_theirs]):
            own = 1.0
            for place in range(min(n_ours, n_theirs)):
                own *= odds[first + _PAIRINGS[n_ours, n_theirs, pairing, place]]
            for place in range(min(n_ours, n_theirs)):
                share[first + _PAIRINGS[n_ours, n_theirs, pairing, place]] += own
            total += own
        match.odds = total
    return share


@compiled
def _assign_softly(matches: Array, our_price: Floats, their_price: Floats, temperature: float) -> None:
    """Sets each match's chance by Sinkhorn steps, in which an atom may stay unmapped.

    The atoms' prices carry the scaling over from one temperature to the next.
    """
    ours, theirs = np.exp(our_price / temperature), np.exp(their_price / temperature)
    for _ in range(_SINKHORN_STEPS):
        ours.fill(1)
        for match in matches:
            ours[match.one] += match.odds / theirs[match.other]
        theirs.fill(1)
        for match in matches:
            theirs[match.other] += match.odds / ours[match.one]
    for match in matches:
        match.chance = match.odds / ours[match.one] / theirs[match.other]
    for price, scale in ((our_price, ours), (their_price, theirs)):
        for atom in range(len(price)):
            price[atom] = temperature * math.log(scale[atom])
