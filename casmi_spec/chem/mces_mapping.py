"""A search for a mapping of atoms under which two structures share much. Any mapping bounds their distance."""

import numpy as np

from casmi_spec.chem.bond_graph import BondGraph, Bonds
from casmi_spec.chem.compiled import compiled
from casmi_spec.core.arrays import Floats, Ints

# Each is added to a match's appeal, which starts as the logarithm of its chance.
_PULL_OF_MAPPED_NEIGHBOURS, _PULL_OF_BEST_MAPPING, _MOST_NOISE = 4.0, 4.0, 16.0
_TINY = 1e-4


def most_shared(first: BondGraph, second: BondGraph, chance: Floats, variations: int, enough: float) -> float:
    """Twice the order shared by the mapping that `chance` suggests, or by the best of some variations of it.

    The search ends as soon as more than `enough` is shared.
    """
    appeal = np.where(first.element[:, None] == second.element, np.log(chance + _TINY), -np.inf)
    image, best = _grown(first.bonds, second.bonds, appeal.copy())
    if not variations:
        return best
    rng, size = np.random.default_rng(variations), len(appeal)
    for _ in range(variations):
        if best > enough:
            break
        # Atoms that follow each other in a SMILES are mostly bonded, so this frees one part of the structure.
        is_free = (np.arange(size) + rng.integers(size)) % size < rng.integers(size // 4, size)
        kept = np.flatnonzero(~is_free & (image >= 0))
        shaken = appeal + _MOST_NOISE * rng.random() * rng.random(appeal.shape)
        shaken[kept, image[kept]] += _PULL_OF_BEST_MAPPING
        other, shared = _grown(first.bonds, second.bonds, shaken)
        if shared >= best:
            image, best = other, shared
    return best


@compiled
def _grown(ours: Bonds, theirs: Bonds, appeal: Floats) -> tuple[Ints, float]:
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
            return image, shared
        image[one] = other
        for row in range(len(appeal)):
            appeal[row, other] = -np.inf
        for a in range(ours.degree[one]):
            for b in range(theirs.degree[other]):
                our_next, their_next = ours.neighbour[one, a], theirs.neighbour[other, b]
                order = min(ours.weight[one, a], theirs.weight[other, b])
                appeal[our_next, their_next] += _PULL_OF_MAPPED_NEIGHBOURS * order
                if image[our_next] == their_next:
                    shared += 2 * order
