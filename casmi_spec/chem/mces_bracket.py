"""Bracketing the MCES distance of one pair from both sides, which settles most pairs without the solver.

Pairing off atoms by their own bonds overstates what two structures share, because a bond may be matched one way
at one end and another way at the other. Moving a matched bond's worth between its two ends changes no real
mapping's value, so the bound holds after any such move. Moves that make the ends agree tighten it (a Lagrangian
dual, ascended on a smoothed form). Any real mapping, here one grown from the likeliest pairs, is an upper bound.
"""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from casmi_spec.chem.bond_graph import BondGraph, bond_graph
from casmi_spec.chem.mces import MOST_ATOM_PAIRS
from casmi_spec.core.arrays import Floats, Ints

_BONDS = 4
# Each way to pair off the bonds of two atoms, as a flattened 0/1 matrix.
_PAIRINGS = np.array([np.eye(_BONDS)[list(order)].ravel() for order in permutations(range(_BONDS))])
# These change only how often the solver is needed, never a verdict.
_TEMPERATURES = np.geomspace(0.25, 0.02, 300)
_STEP, _MOMENTUM = 0.25, 0.7
_STEPS_A_CHECK = 6
_PULL_OF_MAPPED_NEIGHBOURS = 2.0
_TINY = 1e-100
_ROUNDING = 1e-6


def bracket_of(pair: str, threshold: float) -> str:
    """A lower and an upper bound, tightened only until both are on one side of the threshold."""
    first, second = map(bond_graph, pair.split("\n"))
    assert first is not None and second is not None
    low, high = 0.0, (first.weight.sum() + second.weight.sum()) / 2
    fits = len(first.element) * len(second.element) <= MOST_ATOM_PAIRS
    if fits and first.neighbours[0].shape[1] == second.neighbours[0].shape[1] == _BONDS:
        low, high = _bracket(first, second, high, threshold)
    return f"{low:g} {high:g}"


def _bracket(first: BondGraph, second: BondGraph, total: float, threshold: float) -> tuple[float, float]:
    # Twice the shared order is a multiple of this: 2 if there is no aromatic bond.
    grain = math.gcd(*(int(2 * order) for graph in (first, second) for order in np.unique(graph.weight))) or 1
    low, high = 0.0, total
    for most_shared, likelihood in _ascent(first, second):
        low = max(low, total - grain * math.floor(most_shared / grain + _ROUNDING))
        if low >= threshold:
            break
        high = min(high, total - _shared_by_growing(first, second, likelihood))
        if high < threshold:
            break
    return low, high


def _ways_back(graph: BondGraph) -> Ints:
    """For each atom's each bond, its place among the bonds of the atom at the other end."""
    neighbour, weight = graph.neighbours
    leads_back = (neighbour[neighbour] == np.arange(len(neighbour))[:, None, None]) & (weight[neighbour] > 0)
    places: Ints = leads_back.argmax(axis=2)
    return places


def _ascent(first: BondGraph, second: BondGraph) -> Iterator[tuple[float, Floats]]:
    """Now and then: no less than twice the shared order, and how likely each atom is to map to each other."""
    (our_neighbour, our_weight), (their_neighbour, their_weight) = first.neighbours, second.neighbours
    alike = first.element[:, None] == second.element
    ours, theirs = np.nonzero(alike)
    number = np.cumsum(alike).reshape(alike.shape) - 1
    # One entry for each pair of alike atoms, each bond of the one and each bond of the other.
    far_ends = our_neighbour[ours][:, :, None], their_neighbour[theirs][:, None, :]
    worth = (
        np.minimum(our_weight[ours][:, :, None], their_weight[theirs][:, None, :]) * alike[far_ends]
    ).ravel()
    opposite = (number[far_ends] * _BONDS + _ways_back(first)[ours][:, :, None]) * _BONDS
    opposite = (opposite + _ways_back(second)[theirs][:, None, :]).ravel()
    live = np.flatnonzero(worth)
    opposite = np.searchsorted(live, opposite[live])

    price, move = np.zeros(alike.shape[1]), np.zeros(len(live))
    for step, temperature in enumerate(_TEMPERATURES):
        # An end whose worth has become negative is better left unmatched.
        by_pairing = _PAIRINGS @ np.maximum(worth, 0).reshape(-1, _BONDS**2).T
        best = by_pairing.max(axis=0)
        odds = np.exp((by_pairing - best) / temperature)
        all_odds = odds.sum(axis=0)
        log_odds = np.full(alike.shape, -np.inf)
        log_odds[ours, theirs] = best / temperature + np.log(all_odds)
        likelihood, price = _soft_assignment(log_odds, price, temperature)
        if step % _STEPS_A_CHECK == _STEPS_A_CHECK - 1:
            gain = np.zeros(alike.shape)
            gain[ours, theirs] = best
            yield float(gain[linear_sum_assignment(gain, maximize=True)].sum()), likelihood
        used = ((odds * (likelihood[ours, theirs] / all_odds)).T @ _PAIRINGS).ravel()[live]
        wish = temperature * np.log(used + _TINY) + np.minimum(worth[live], 0)
        move = _MOMENTUM * move + _STEP * (wish[opposite] - wish)
        worth[live] += move


def _soft_assignment(log_odds: Floats, price: Floats, temperature: float) -> tuple[Floats, Floats]:
    """Sinkhorn steps in which an atom may stay unmapped. `price` carries the columns' scaling over."""
    log_odds = log_odds - price / temperature
    top = np.maximum(log_odds.max(axis=1), 0)
    odds = np.exp(log_odds - top[:, None])
    row_slack, column_slack = np.exp(-top), np.exp(-price / temperature) + _TINY
    columns = np.ones(len(price))
    for _ in range(2):
        rows = 1 / (odds @ columns + row_slack)
        columns = 1 / (rows @ odds + column_slack)
    return odds * rows[:, None] * columns, price - temperature * np.log(columns)


def _shared_by_growing(first: BondGraph, second: BondGraph, likelihood: Floats) -> float:
    """Twice the order shared by one real mapping, in which each pair draws its neighbours after it."""
    appeal = np.where(first.element[:, None] == second.element, np.log(likelihood + _TINY), -np.inf)
    pull = _PULL_OF_MAPPED_NEIGHBOURS * first.weight, _PULL_OF_MAPPED_NEIGHBOURS * second.weight
    ours: list[int] = []
    theirs: list[int] = []
    while True:
        one, other = divmod(int(appeal.argmax()), appeal.shape[1])
        if not np.isfinite(appeal[one, other]):
            return float(
                np.minimum(first.weight[np.ix_(ours, ours)], second.weight[np.ix_(theirs, theirs)]).sum()
            )
        ours.append(one)
        theirs.append(other)
        appeal += np.minimum.outer(pull[0][one], pull[1][other])
        appeal[one] = appeal[:, other] = -np.inf
