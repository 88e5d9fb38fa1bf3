"""Skeletons: a cheap hash that is equal whenever keys are, so that most keys are never needed."""

import re
from hashlib import blake2b

import numpy as np
from rdkit import Chem, rdBase

from casmi_spec.chem.key import bare_graph

# Organic atoms with ordinary bonds and charges, in one piece. Nearly all real candidates are written so.
PLAIN = re.compile(r"(?=.{1,500}\Z)(?:[CNOPSFIcnos0-9()=#/\\%-]++|(?<=C)l|Br|\[(?:C@@?H?|nH|[Nn]\+|O-)\])++")
_LETTERS = b"CcNnOoFPSslBI"
_ELEMENT_OF_LETTER = bytes.maketrans(_LETTERS, bytes([6, 6, 7, 7, 8, 8, 9, 15, 16, 16, 17, 35, 53]))
_OTHER_CHARACTERS = bytes(set(range(256)).difference(_LETTERS))

# B, C, N, O, F, Si, P, S, Cl, Se, Br, I. InChI may break bonds to any other element.
_KEEPS_ITS_BONDS = frozenset({5, 6, 7, 8, 9, 14, 15, 16, 17, 34, 35, 53})
_WEIGHT_OF_ELEMENT = np.array(
    [pow(0x9E3779B97F4A7C15, element**2, 2**64) for element in range(max(_KEEPS_ITS_BONDS) + 1)], np.uint64
)
_LONGEST_WALK = 40


def skeleton_of(smiles: str) -> str:
    """A hash of elements and connections alone, as 16 hexadecimal digits; empty if there is certainly no key.

    It cannot depend on atom order, bond orders, charges, isotopes, stereo or hydrogens, so it may merge too
    much, but never too little.
    """
    try:
        with rdBase.BlockLogs():
            graph = bare_graph(smiles)
    except (ValueError, RuntimeError):
        return ""
    return "" if graph is None else skeleton_of_graph(graph, smiles if PLAIN.fullmatch(smiles) else None)


def skeleton_of_graph(graph: Chem.Mol, plain_smiles: str | None = None) -> str:
    """The same for a parsed structure. The letters of a plain SMILES give its elements far faster than RDKit."""
    if plain_smiles:
        letters = plain_smiles.encode().replace(b"Cl", b"l")
        elements = letters.translate(_ELEMENT_OF_LETTER, _OTHER_CHARACTERS)
    else:
        elements = bytes(graph.GetAtomWithIdx(index).GetAtomicNum() for index in range(graph.GetNumAtoms()))
    if not elements or 0 in elements:
        return ""
    heavy = elements.replace(b"\1", b"")
    if not (plain_smiles or _KEEPS_ITS_BONDS.issuperset(heavy)):
        return _digest(bytes(sorted(heavy)))
    steps = Chem.GetAdjacencyMatrix(graph).astype(np.uint64)
    if len(heavy) < len(elements):
        kept = np.frombuffer(elements, np.uint8) != 1
        steps = steps[kept][:, kept]
    # Each atom sums the walks that start at it, and a walk that rests on an atom takes on its element's weight.
    # Whole numbers wrap around exactly, so the order of the additions plays no part.
    walks = _WEIGHT_OF_ELEMENT.take(np.frombuffer(heavy, np.uint8))
    steps.flat[:: len(heavy) + 1] = walks
    # Shorter walks would not tell apart large isomers, such as lipids, and each such pair would cost two keys.
    for _ in range(min(len(heavy) // 3 + 2, _LONGEST_WALK)):
        walks = steps.dot(walks)
    walks.sort()
    return _digest(walks.astype("<u8", copy=False).tobytes())


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
