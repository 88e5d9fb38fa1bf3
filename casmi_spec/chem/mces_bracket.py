"""Bracketing an MCES distance from both sides, which settles nearly all pairs without the solver.

The lower bound comes from `mces_ascent`, and the upper one from mappings of the atoms that it finds likeliest.
"""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from casmi_spec.chem.bond_graph import MOST_BONDS, bond_graph
from casmi_spec.chem.mces import MOST_ATOM_PAIRS
from casmi_spec.chem.mces_ascent import Ascent
from casmi_spec.chem.mces_mapping import most_shared

# These change only how often the solver is needed, never a verdict.
_TEMPERATURES = np.interp(np.arange(240), [0, 30, 240], [0.25, 0.1, 0.02])
_STAGES = np.split(_TEMPERATURES, [2, 4, 7, *range(11, 48, 4), *range(56, 240, 8)])
_VARIATIONS_AT_STAGE = {4: 8, 8: 24, 12: 60, 20: 120, 28: 160, len(_STAGES) - 1: 200}
# Far more than the rounding errors of all the moves together.
_SLACK = 1e-6


def bracket_of(pair: str, threshold: float) -> str:
    """A lower and an upper bound, tightened only until both are on one side of the threshold."""
    first, second = map(bond_graph, pair.split("\n"))
    assert first is not None and second is not None
    total = first.total_order + second.total_order
    low, high = 0.0, total
    too_large = len(first.element) * len(second.element) > MOST_ATOM_PAIRS
    if too_large or max(first.most_bonds, second.most_bonds) > MOST_BONDS:
        return f"{low:g} {high:g}"
    # Twice the shared order is a multiple of this: 2 if there is no aromatic bond.
    grain = math.gcd(first.grain, second.grain) or 1
    ascent = Ascent(first, second)
    for stage, temperatures in enumerate(_STAGES):
        gain, chance = ascent.advance(temperatures)
        at_most = gain[linear_sum_assignment(gain, maximize=True)].sum()
        low = max(low, total - grain * math.floor(at_most / grain + _SLACK))
        if low >= threshold:
            break
        variations = _VARIATIONS_AT_STAGE.get(stage, 0)
        high = min(high, total - most_shared(first, second, chance, variations, total - threshold))
        if high < threshold:
            break
    return f"{low:g} {high:g}"
