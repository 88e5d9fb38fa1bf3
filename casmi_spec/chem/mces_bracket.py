"""Bracketing an MCES distance from both sides, which settles nearly all pairs without the solver.

The lower bound comes from `mces_ascent`, and the upper one from mappings of the atoms that it finds likeliest. Where
they do not meet, the mappings are divided into those with and without one match, and each part is bounded again.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from casmi_spec.chem.bond_graph import MOST_BONDS, BondGraph, bond_graph
from casmi_spec.chem.mces import MOST_ATOM_PAIRS
from casmi_spec.chem.mces_ascent import Ascent
from casmi_spec.chem.mces_mapping import most_shared
from casmi_spec.core.arrays import Bools, Floats

# These change only how often the solver is needed, never a verdict.
_TEMPERATURES = np.interp(np.arange(240), [0, 30, 240], [0.25, 0.1, 0.02])
_STAGES = np.split(_TEMPERATURES, [2, 4, 7, *range(11, 48, 4), *range(56, 240, 8)])
_QUICK_STAGES, _STAGES_OF_A_PART = 6, 18
_VARIATIONS_AT_STAGE = {4: 8, 8: 24, 12: 60, 20: 120, 28: 160, len(_STAGES) - 1: 200}
_MOST_PARTS = 300
# Far more than the rounding errors of all the moves together.
_SLACK = 1e-6


def bracket_of(pair: str, threshold: float, thorough: bool) -> str:
    """A lower and an upper bound, tightened only until both are on one side of the threshold."""
    first, second = map(bond_graph, pair.split("\n"))
    assert first is not None and second is not None
    bracket = _Bracket(first, second, threshold)
    too_large = len(first.element) * len(second.element) > MOST_ATOM_PAIRS
    if too_large or max(first.most_bonds, second.most_bonds) > MOST_BONDS:
        return f"0 {bracket.high:g}"
    allowed = first.element[:, None] == second.element
    low, chance = bracket.low(allowed, _STAGES if thorough else _STAGES[:_QUICK_STAGES], _VARIATIONS_AT_STAGE)
    if thorough and low < threshold and bracket.is_far_in_every_part(allowed, chance):
        low = threshold
    return f"{low!r} {bracket.high:g}"


class _Bracket:
    def __init__(self, first: BondGraph, second: BondGraph, threshold: float) -> None:
        self._first, self._second, self._threshold = first, second, threshold
        self._total = self.high = first.total_order + second.total_order
        # Twice the shared order is a multiple of this: 2 if there is no aromatic bond.
        self._grain = math.gcd(first.grain, second.grain) or 1

    def low(
        self, allowed: Bools, stages: Sequence[Floats], variations: Mapping[int, int]
    ) -> tuple[float, Floats]:
        """The lower bound for mappings of `allowed` matches, and each match's chance. Lowers `high` on the way."""
        low, ascent = 0.0, Ascent(self._first, self._second, allowed)
        for stage, temperatures in enumerate(stages):
            gain, chance = ascent.advance(temperatures)
            at_most = gain[linear_sum_assignment(gain, maximize=True)].sum()
            low = max(low, self._total - self._grain * math.floor(at_most / self._grain + _SLACK))
            if low >= self._threshold:
                break
            enough = self._total - self._threshold
            shared = most_shared(self._first, self._second, chance, variations.get(stage, 0), enough)
            self.high = min(self.high, self._total - shared)
            if self.high < self._threshold:
                break
        return low, chance

    def is_far_in_every_part(self, allowed: Bools, chance: Floats) -> bool:
        """False also if that would take too long to show."""
        parts = _halves(allowed, chance)
        for _ in range(_MOST_PARTS):
            if not parts or self.high < self._threshold:
                break
            part = parts.pop()
            low, chance = self.low(part, _STAGES[:_STAGES_OF_A_PART], {})
            if low < self._threshold:
                parts += _halves(part, chance)
        return not parts


def _halves(allowed: Bools, chance: Floats) -> list[Bools]:
    """The matches without the most doubtful one, and those that leave its two atoms no other partner."""
    one, other = np.unravel_index(np.minimum(chance, 1 - chance).argmax(), chance.shape)
    without, alone = allowed.copy(), allowed.copy()
    without[one, other] = alone[one, :] = alone[:, other] = False
    alone[one, other] = allowed[one, other]
    return [without, alone]
