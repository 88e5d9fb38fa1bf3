"""The pieces that one or two cuts make of a structure, and what the bonds that were cut cost.

A cut parts a structure in two: it is a bond outside any ring, or two bonds that open a ring. At most one of a
piece's two cuts opens a ring. Masses are whole millionths of a dalton and costs are whole tenths, so that
every spelling of a structure gives exactly the same pieces.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, combinations
from typing import Any

import numpy as np
from rdkit import Chem, rdBase

from casmi_spec.chem.key import bare_graph
from casmi_spec.core.arrays import Ints, positions

MICRODALTONS = 10**6
_TABLE = Chem.GetPeriodicTable()
_MASS = [0, *(round(_TABLE.GetMostCommonIsotopeMass(z) * MICRODALTONS) for z in range(1, 119))]
HYDROGEN = _MASS[1]
_CHARGED_OR_LABELLED = Chem.MolFromSmarts("[!+0,!0]")

_BOND_COST, _HETEROATOM_DISCOUNT = 6, 3
_EXTRA_COST = {1.0: 0, 1.5: 5, 2.0: 12}
_EXTRA_COST_OTHERWISE = 24


@dataclass(frozen=True)
class Cuts:
    """With the atoms in depth-first order, what a cut removes is one range of them, less a range inside it."""

    mass: int
    n_outside_rings: int
    """These cuts come first."""
    rows: list[tuple[int, ...]]
    """Start and stop of both ranges, the mass removed, then cost, bond orders and gain as in `Pieces`."""

    @property
    def n_pieces(self) -> int:
        plain, total = self.n_outside_rings, len(self.rows)
        return 1 + 2 * total + plain * (plain - 1) // 2 + plain * (total - plain)


@dataclass(frozen=True)
class Pieces:
    structure: Ints
    mass: Ints
    """With the hydrogens that its atoms had before the cuts."""
    cost: Ints
    orders: Ints
    """The summed orders of the bonds that were cut; an aromatic bond counts as single."""
    gain: Ints
    """The hydrogens that it is expected to gain: where a bond from carbon to another element is cut, one moves
    from the carbon's side to the other."""


def without_stereo(smiles: str) -> Any:
    """The molecule, in half the time of a full parse because no stereo is perceived; None if it is unreadable."""
    try:
        with rdBase.BlockLogs():
            molecule = bare_graph(smiles)
            if molecule is None or not molecule.GetNumHeavyAtoms():
                return None
            Chem.RemoveStereochemistry(molecule)
            if molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():
                return Chem.RemoveHs(molecule)
            Chem.SanitizeMol(molecule)
    except (ValueError, RuntimeError):
        return None
    return molecule


@cache
def _bond(order: float, inner_is_carbon: bool, outer_is_carbon: bool) -> tuple[int, int, int]:
    cost = _BOND_COST + _EXTRA_COST.get(order, _EXTRA_COST_OTHERWISE)
    if not (inner_is_carbon and outer_is_carbon):
        cost -= _HETEROATOM_DISCOUNT
    return cost, int(order), outer_is_carbon - inner_is_carbon


def _atoms(molecule: Any) -> tuple[list[bool], list[int]]:
    """Whether each is carbon, and its mass with its hydrogens once protons have made it neutral."""
    atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
    elements = [atom.GetAtomicNum() for atom in atoms]
    masses = [_MASS[z] + HYDROGEN * atom.GetTotalNumHs() for z, atom in zip(elements, atoms, strict=True)]
    for (at,) in molecule.GetSubstructMatches(_CHARGED_OR_LABELLED):
        masses[at] -= HYDROGEN * atoms[at].GetFormalCharge()
        if labelled := _TABLE.GetMassForIsotope(elements[at], atoms[at].GetIsotope()):
            masses[at] += round(labelled * MICRODALTONS) - _MASS[elements[at]]
    return [z == 6 for z in elements], masses


def _neighbours(molecule: Any) -> list[dict[int, float]]:
    matrix = Chem.GetAdjacencyMatrix(molecule, useBO=True)
    atom, other = matrix.nonzero()
    neighbours: list[dict[int, float]] = [{} for _ in range(len(matrix))]
    # RDKit counts a dative bond for one of its atoms only.
    for first, second, order in zip(atom.tolist(), other.tolist(), matrix[atom, other].tolist(), strict=True):
        neighbours[first][second] = neighbours[second][first] = order
    return neighbours


def _depth_first(neighbours: list[dict[int, float]], root: int) -> dict[int, int]:
    """Each atom that can be reached, in order, with the atom that it was reached from."""
    parents: dict[int, int] = {}
    waiting = [(root, -1)]
    while waiting:
        atom, parent = waiting.pop()
        if atom not in parents:
            parents[atom] = parent
            waiting += [(other, atom) for other in neighbours[atom] if other not in parents]
    return parents


def cuts_of(molecule: Any) -> Cuts:
    """Of a salt or mixture, only the heaviest part is cut."""
    (is_carbon, masses), neighbours = _atoms(molecule), _neighbours(molecule)
    parents = _depth_first(neighbours, 0)
    if len(parents) < len(masses):
        heaviest = max(Chem.GetMolFrags(molecule), key=lambda part: sum(masses[at] for at in part))
        parents = _depth_first(neighbours, heaviest[0])
    place = {atom: at for at, atom in enumerate(parents)}
    before = [0, *accumulate(masses[atom] for atom in parents)]
    # Each ring closure has a bit. Two bonds part the structure exactly if they lie in the same set of rings.
    rings, size, bit = [0] * len(masses), [1] * len(masses), 1
    by_rings: dict[int, list[tuple[int, ...]]] = {0: []}
    for atom, parent in reversed(parents.items()):
        start = place[atom]
        for other, order in neighbours[atom].items():
            if other != parent and place[other] < start:
                rings[atom] ^= bit
                rings[other] ^= bit
                by_rings[bit] = [(0, 0, *_bond(order, is_carbon[other], is_carbon[atom]))]
                bit <<= 1
        if parent >= 0:
            bond = _bond(neighbours[atom][parent], is_carbon[atom], is_carbon[parent])
            by_rings.setdefault(rings[atom], []).append((start, start + size[atom], *bond))
            rings[parent] ^= rings[atom]
            size[parent] += size[atom]
    rows = [(low, high, 0, 0, before[high] - before[low], *bond) for low, high, *bond in by_rings.pop(0)]
    n_outside_rings = len(rows)
    for bonds in by_rings.values():
        for (start, stop, cost, orders, gain), (low, high, cost2, orders2, gain2) in combinations(bonds, 2):
            mass = before[high] - before[low] - before[stop] + before[start]
            rows.append((low, high, start, stop, mass, cost + cost2, orders + orders2, gain2 - gain))
    return Cuts(before[-1], n_outside_rings, rows)


def pieces_of(structures: Sequence[Cuts]) -> Pieces:
    """Each whole structure, both sides of each cut, and what lies between each two cuts."""
    rows = np.fromiter(chain.from_iterable(row for each in structures for row in each.rows), np.int64)
    low, high, inner_low, inner_high, mass, cost, orders, gain = np.ascontiguousarray(rows.reshape(-1, 8).T)
    whole, n_plain, n_cuts = np.array(
        [(each.mass, each.n_outside_rings, len(each.rows)) for each in structures]
    ).T
    owner = np.repeat(np.arange(len(structures)), n_cuts)

    # Each cut is paired with every earlier one that opens no ring.
    earlier = positions(owner) - 1
    first = np.repeat(np.arange(len(owner)), np.minimum(earlier, n_plain[owner]))
    second = first - earlier[first] + positions(first) - 1
    at = low[second]
    first_holds = (
        (low[first] < at) & (at < high[first]) & ((at < inner_low[first]) | (at >= inner_high[first]))
    )
    second_holds = (at < low[first]) & (low[first] < high[second])
    first_sign, second_sign = np.where(first_holds, 1, -1), np.where(second_holds, 1, -1)
    rest = np.where(first_holds | second_holds, 0, whole[owner[first]])
    between = rest + first_sign * mass[first] + second_sign * mass[second]

    none = np.zeros_like(whole)
    return Pieces(
        np.concatenate([np.arange(len(whole)), owner, owner, owner[first]]),
        np.concatenate([whole, mass, whole[owner] - mass, between]),
        np.concatenate([none, cost, cost, cost[first] + cost[second]]),
        np.concatenate([none, orders, orders, orders[first] + orders[second]]),
        np.concatenate([none, gain, -gain, first_sign * gain[first] + second_sign * gain[second]]),
    )
