"""A structure as MCES sees it: elements joined by bonds that weigh their order, 1.5 if aromatic."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from casmi_spec.chem.key import parse
from casmi_spec.core.arrays import Floats, Ints, positions

MOST_BONDS = 4
"""The bounds that are cheap to tighten are for atoms with no more bonds than this."""


class Bonds(NamedTuple):
    """Each atom's number of bonds and, atoms by places, the bonds themselves."""

    degree: Ints
    neighbour: Ints
    weight: Floats
    way_back: Ints
    """The place of the same bond at the neighbour."""


@dataclass(frozen=True)
class BondGraph:
    element: Ints
    weight: Floats
    """Atoms by atoms; 0 where there is no bond."""

    @cached_property
    def bonds(self) -> Bonds:
        atom, other = np.nonzero(self.weight)
        place = positions(atom) - 1
        shape = len(self.element), int(place.max(initial=0)) + 1
        neighbour, weight, way_back = np.zeros(shape, np.intp), np.zeros(shape), np.zeros(shape, np.intp)
        neighbour[atom, place], weight[atom, place] = other, self.weight[atom, other]
        way_back[atom, place] = place[np.lexsort((atom, other))]
        return Bonds(np.bincount(atom, minlength=shape[0]), neighbour, weight, way_back)

    @property
    def most_bonds(self) -> int:
        return len(self.bonds.neighbour[0])

    @cached_property
    def total_order(self) -> float:
        return float(self.weight.sum() / 2)

    @cached_property
    def grain(self) -> int:
        """The greatest common divisor of twice the bond orders."""
        return int(np.gcd.reduce((2 * self.bonds.weight).astype(int), axis=None))


@lru_cache(maxsize=1024)
def bond_graph(smiles: str) -> BondGraph | None:
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return None
    element = [molecule.GetAtomWithIdx(index).GetAtomicNum() for index in range(molecule.GetNumAtoms())]
    weight = Chem.GetAdjacencyMatrix(molecule, useBO=True)
    # RDKit counts a dative bond for one of its atoms only.
    return BondGraph(np.array(element), np.maximum(weight, weight.T))


def environments_of(smiles: str) -> str:
    """Each kind of atom with its count, as in `6,8:4*2` for two carbons with only a double bond to oxygen.

    Bond orders are doubled to make them whole. Empty if the structure is unreadable.
    """
    graph = bond_graph(smiles)
    if graph is None:
        return ""
    atom, other = np.nonzero(graph.weight)
    halves = (2 * graph.weight[atom, other]).astype(int)
    kinds = [str(element) for element in graph.element.tolist()]
    for index, element, order in sorted(
        zip(atom.tolist(), graph.element[other].tolist(), halves.tolist(), strict=True)
    ):
        kinds[index] += f",{element}:{order}"
    return " ".join(f"{kind}*{count}" for kind, count in sorted(Counter(kinds).items()))
