"""Skeletons: a cheap hash that is equal whenever keys are, so that most keys are never needed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rdkit import Chem, rdBase

from casmi_spec.chem.key import bare_graph
from casmi_spec.core.arrays import Array, Ints

# Organic atoms with ordinary bonds and charges, in one piece. Nearly all real candidates are written so.
_IN_BRACKETS = r"C@@?H?|nH\+?|N(?:@@?)?(?:H[23]?)?\+|[no]\+|[NO]-"
PLAIN = re.compile(rf"(?=.{{1,500}}\Z)(?:[CNOPSFIcnos0-9()=#/\\%-]++|(?<=C)l|Br|\[(?:{_IN_BRACKETS})\])++")
_LETTERS = b"CcNnOoFPSslBI"
_ELEMENT_OF_LETTER = bytes.maketrans(_LETTERS, bytes([6, 6, 7, 7, 8, 8, 9, 15, 16, 16, 17, 35, 53]))
_OTHER_CHARACTERS = bytes(set(range(256)).difference(_LETTERS))

# B, C, N, O, F, Si, P, S, Cl, Se, Br, I. InChI may break bonds to any other element.
_KEEPS_ITS_BONDS = frozenset({5, 6, 7, 8, 9, 14, 15, 16, 17, 34, 35, 53})
# With fewer, large isomers such as lipids would not be told apart, and each such pair would cost two keys.
_ROUNDS = 24
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


class HeavyAtoms(NamedTuple):
    elements: bytes
    bonds: Ints
    """The cells of the table of atoms by atoms that hold a bond, counted row by row."""


def skeletons_of(texts: Sequence[str]) -> list[str]:
    """Hashes of elements and connections alone, as 16 hexadecimal digits; empty if there is certainly no key.

    They cannot depend on atom order, bond orders, charges, isotopes, stereo or hydrogens, so they may merge too
    much, but never too little.
    """
    with rdBase.BlockLogs():
        return hashed([_heavy_atoms_of(smiles) for smiles in texts])


def _heavy_atoms_of(smiles: str) -> HeavyAtoms | None:
    try:
        graph = bare_graph(smiles)
    except (ValueError, RuntimeError):
        return None
    return None if graph is None else heavy_atoms(graph, smiles if PLAIN.fullmatch(smiles) else None)


def heavy_atoms(graph: Chem.Mol, plain_smiles: str | None = None) -> HeavyAtoms | None:
    """None if there is certainly no key. The letters of a plain SMILES give its elements far faster than RDKit."""
    if plain_smiles:
        letters = plain_smiles.encode().replace(b"Cl", b"l")
        elements = letters.translate(_ELEMENT_OF_LETTER, _OTHER_CHARACTERS)
    else:
        elements = bytes(graph.GetAtomWithIdx(index).GetAtomicNum() for index in range(graph.GetNumAtoms()))
    if not elements or 0 in elements:
        return None
    heavy = elements.replace(b"\1", b"")
    if not (plain_smiles or _KEEPS_ITS_BONDS.issuperset(heavy)):
        return HeavyAtoms(heavy, np.zeros(0, np.intp))
    bonded = Chem.GetAdjacencyMatrix(graph).astype(bool)
    if len(heavy) < len(elements):
        kept = np.frombuffer(elements, np.uint8) != 1
        bonded = bonded[kept][:, kept]
    return HeavyAtoms(heavy, bonded.ravel().nonzero()[0])


def hashed(structures: Sequence[HeavyAtoms | None]) -> list[str]:
    """In each round, every atom's label takes in its neighbours' labels; a skeleton is the sum of the last labels.

    Whole numbers wrap around exactly, so neither the order of the atoms nor the other structures play a part.
    """
    present = [each for each in structures if each]
    if not present:
        return [""] * len(structures)
    sizes, n_bonds = np.array([(len(each.elements), len(each.bonds)) for each in present]).T
    ends = np.append(0, np.cumsum(sizes))
    atom, neighbour = np.divmod(np.concatenate([each.bonds for each in present]), sizes.repeat(n_bonds))
    first = ends[:-1].repeat(n_bonds)
    neighbour, bond_ends = neighbour + first, np.searchsorted(atom + first, np.arange(ends[-1] + 1))
    label = np.frombuffer(b"".join(each.elements for each in present), np.uint8).astype(np.uint64)
    for _ in range(_ROUNDS):
        label = _scrambled(label)
        label = _sums(label.take(neighbour), bond_ends) + label * _SCRAMBLER
    # Zero stands for no skeleton, and would be that of hydrogen.
    digests = iter((_sums(_scrambled(label), ends) | np.uint64(1)).tolist())
    return [f"{next(digests):016x}" if each else "" for each in structures]


def _scrambled(labels: Array) -> Array:
    labels = labels * _SCRAMBLER
    labels ^= labels >> np.uint64(31)
    return labels


def _sums(values: Array, ends: Ints) -> Array:
    """Of the values from each of `ends` up to the next."""
    running = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, out=running[1:])
    return np.diff(running.take(ends))
