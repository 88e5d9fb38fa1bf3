"""Bracketing MCES distances from both sides, which settles nearly all pairs without the solver.

The lower bound comes from `mces_ascent`. Any real mapping of atoms gives an upper bound; here mappings are
grown from the matches that the ascent finds likeliest.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from casmi_spec.chem.bond_graph import MOST_BONDS, BondGraph, bond_graph
from casmi_spec.chem.mces import MOST_ATOM_PAIRS
from casmi_spec.chem.mces_ascent import Ascent
from casmi_spec.core.arrays import Floats, marked

# These change only how often the solver is needed, never a verdict.
_TEMPERATURES = np.interp(np.arange(240), [0, 30, 240], [0.22, 0.1, 0.02]).tolist()
_CHECKED_STEPS = frozenset({3, 5, *range(8, 48, 4), *range(48, 241, 8)})
# The few pairs that outlast a round start again together, since a step for one pair costs as much as for ten.
_STEPS_OF_ROUNDS = 12, 48, len(_TEMPERATURES)
_ATOM_PAIRS_AT_ONCE = 40_000
_MAPPINGS_AT_STEP = {8: 1, 20: 4, 40: 8} | dict.fromkeys(range(80, 241, 40), 48)
_PULL_OF_MAPPED_NEIGHBOURS = 4.0
_MOST_NOISE = 4.0
_TINY = 1e-4


def brackets_of(pairs: Sequence[str], threshold: float) -> list[str]:
    """For each pair, a lower and an upper bound, tightened only until both are on one side of the threshold."""
    brackets = [_Bracket(pair) for pair in pairs]
    unsettled = [each for each in brackets if each.can_be_tightened()]
    for steps in _STEPS_OF_ROUNDS:
        batch = np.cumsum([each.size for each in unsettled]) // _ATOM_PAIRS_AT_ONCE
        batches = ([unsettled[at] for at in np.flatnonzero(batch == number)] for number in np.unique(batch))
        unsettled = [each for some in batches for each in _tightened(some, threshold, steps)]
    return [f"{bracket.low:g} {bracket.high:g}" for bracket in brackets]


class _Bracket:
    def __init__(self, pair: str) -> None:
        first, second = map(bond_graph, pair.split("\n"))
        assert first is not None and second is not None
        self.first, self.second, self.size = first, second, len(first.element) * len(second.element)
        self.total = first.total_order + second.total_order
        self.low, self.high = 0.0, self.total
        self.checked_to = 0

    def can_be_tightened(self) -> bool:
        widths = {graph.bonds[0].shape[1] for graph in (self.first, self.second)}
        return self.size <= MOST_ATOM_PAIRS and widths == {MOST_BONDS}

    def is_settled_by(self, gain: Floats, likelihood: Floats, threshold: float, step: int) -> bool:
        if step <= self.checked_to:
            return False
        self.checked_to = step
        # Twice the shared order is a multiple of this: 2 if there is no aromatic bond.
        grain = math.gcd(self.first.grain, self.second.grain) or 1
        most_shared = gain[linear_sum_assignment(gain, maximize=True)].sum()
        self.low = max(self.low, self.total - grain * math.floor(most_shared / grain))
        if self.low < threshold:
            shared = _shared_by_assigning(self.first, self.second, likelihood)
            if self.total - shared >= threshold and step in _MAPPINGS_AT_STEP:
                shared = max(shared, _shared_by_growing(self.first, self.second, likelihood, step))
            self.high = min(self.high, self.total - shared)
        return self.low >= threshold or self.high < threshold


def _tightened(brackets: list[_Bracket], threshold: float, steps: int) -> list[_Bracket]:
    """Returns those that are not settled yet."""
    ascent = Ascent([each.first for each in brackets], [each.second for each in brackets])
    unsettled = np.arange(len(brackets))
    for step, temperature in enumerate(_TEMPERATURES[:steps], 1):
        ascent.step(temperature)
        if step not in _CHECKED_STEPS:
            continue
        before, tables = unsettled, zip(unsettled.tolist(), ascent.tables(unsettled), strict=True)
        unsettled = before[[not brackets[at].is_settled_by(*own, threshold, step) for at, own in tables]]
        if not len(unsettled):
            break
        if len(unsettled) < len(before):
            ascent.keep(marked(unsettled, len(brackets)))
    return [brackets[at] for at in unsettled.tolist()]


def _shared_by_assigning(first: BondGraph, second: BondGraph, likelihood: Floats) -> float:
    """Twice the order shared by the likeliest mapping, which is quick to find but may mix up symmetric parts."""
    ours, theirs = linear_sum_assignment(likelihood, maximize=True)
    alike = first.element[ours] == second.element[theirs]
    ours, theirs = ours[alike], theirs[alike]
    return float(np.minimum(first.weight[ours][:, ours], second.weight[theirs][:, theirs]).sum())


def _shared_by_growing(first: BondGraph, second: BondGraph, likelihood: Floats, step: int) -> float:
    """The same for the best of some mappings, ever more shaken by noise, in which matches draw their neighbours."""
    count = _MAPPINGS_AT_STEP[step]
    noise = np.random.default_rng(step).random((count, *likelihood.shape), np.float32)
    appeal = noise * np.linspace(0, _MOST_NOISE, count, dtype=np.float32)[:, None, None]
    appeal += np.where(first.element[:, None] == second.element, np.log(likelihood + _TINY), -np.inf)
    (our_neighbour, our_weight, _), (their_neighbour, their_weight, _) = first.bonds, second.bonds
    tries, matches = np.arange(count), []
    for _ in range((Counter(first.element.tolist()) & Counter(second.element.tolist())).total()):
        one, other = np.divmod(appeal.reshape(count, -1).argmax(axis=1), likelihood.shape[1])
        matches.append((one, other))
        around = tries[:, None, None], our_neighbour[one][:, :, None], their_neighbour[other][:, None]
        shared = np.minimum(our_weight[one][:, :, None], their_weight[other][:, None])
        appeal[around] += _PULL_OF_MAPPED_NEIGHBOURS * shared
        appeal[tries, one] = appeal[tries, :, other] = -np.inf
    ours, theirs = np.array(matches, np.intp).reshape(-1, 2, count).swapaxes(0, 1)
    shared = np.minimum(first.weight[ours[:, None], ours], second.weight[theirs[:, None], theirs])
    return float(shared.sum(axis=(0, 1)).max())
