"""Bracketing an MCES distance from both sides, which settles nearly all pairs without the solver.

The lower bound comes from `mces_ascent`. Any real mapping of atoms gives an upper bound; here mappings are
grown from the matches that the ascent finds likeliest.
"""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from casmi_spec.chem.bond_graph import MOST_BONDS, BondGraph, Bonds, bond_graph
from casmi_spec.chem.compiled import compiled
from casmi_spec.chem.mces import MOST_ATOM_PAIRS
from casmi_spec.chem.mces_ascent import Ascent
from casmi_spec.core.arrays import Floats

# These change only how often the solver is needed, never a verdict.
_TEMPERATURES = np.interp(np.arange(240), [0, 30, 240], [0.25, 0.1, 0.02])
_CHECKED_STEPS = 2, 4, 7, *range(11, 48, 4), *range(56, 241, 8)
_STAGES = np.split(_TEMPERATURES, _CHECKED_STEPS[:-1])
_PULL_OF_MAPPED_NEIGHBOURS = 4.0
_STAGES_WITHOUT_NOISE, _MOST_NOISE = 4, 4.0
_TINY = 1e-4
# Far more than the rounding errors of all the moves together.
_SLACK = 1e-6


def bracket_of(pair: str, threshold: float) -> str:
    """A lower and an upper bound, tightened only until both are on one side of the threshold."""
    first, second = map(bond_graph, pair.split("\n"))
    assert first is not None and second is not None
    total = first.total_order + second.total_order
    low, high = 0.0, total
    if (
        len(first.element) * len(second.element) > MOST_ATOM_PAIRS
        or max(first.most_bonds, second.most_bonds) > MOST_BONDS
    ):
        return f"{low:g} {high:g}"
    # Twice the shared order is a multiple of this: 2 if there is no aromatic bond.
    grain = math.gcd(first.grain, second.grain) or 1
    ascent = Ascent(first, second)
    for stage, temperatures in enumerate(_STAGES):
        gain, chance = ascent.advance(temperatures)
        most_shared = gain[linear_sum_assignment(gain, maximize=True)].sum()
        low = max(low, total - grain * math.floor(most_shared / grain + _SLACK))
        if low >= threshold:
            break
        high = min(high, total - _shared_by_growing(first, second, chance, stage))
        if high < threshold:
            break
    return f"{low:g} {high:g}"


def _shared_by_growing(first: BondGraph, second: BondGraph, chance: Floats, stage: int) -> float:
    """Twice the order that the best of some mappings shares. Later stages try more, ever more shaken by noise."""
    appeal = np.where(first.element[:, None] == second.element, np.log(chance + _TINY), -np.inf)
    appeals = [appeal]
    if stage >= _STAGES_WITHOUT_NOISE:
        noise = np.random.default_rng(stage).random((stage, *chance.shape))
        appeals += list(appeal + noise * np.linspace(1, _MOST_NOISE, stage)[:, None, None])
    return max(_shared_by_one(first.bonds, second.bonds, own) for own in appeals)


@compiled
def _shared_by_one(ours: Bonds, theirs: Bonds, appeal: Floats) -> float:
    """Takes the match with the most appeal, again and again; each draws the matches of its neighbours."""
    image, shared = np.full(len(appeal), -1), 0.0
    while True:
        one, other, most = -1, -1, -np.inf
        for row in range(len(appeal)):
            if image[row] < 0:
                for column in range(appeal.shape[1]):
                    if appeal[row, column] > most:
                        one, other, most = row, column, appeal[row, column]
        if one < 0:
            return shared
        image[one] = other
        for row in range(len(appeal)):
            appeal[row, other] = -np.inf
        for a in range(ours.degree[one]):
            for b in range(theirs.degree[other]):
                order = min(ours.weight[one, a], theirs.weight[other, b])
                appeal[ours.neighbour[one, a], theirs.neighbour[other, b]] += (
                    _PULL_OF_MAPPED_NEIGHBOURS * order
                )
                if image[ours.neighbour[one, a]] == theirs.neighbour[other, b]:
                    shared += 2 * order
