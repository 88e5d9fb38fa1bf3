"""Skeletons: a cheap hash that is equal whenever keys are, so that most keys are never needed."""

from hashlib import blake2b

import numpy as np
from rdkit import Chem, rdBase

from casmi_spec.chem.key import bare_graph

# B, C, N, O, F, Si, P, S, Cl, Se, Br, I. InChI may break bonds to any other element.
_KEEPS_ITS_BONDS = frozenset({5, 6, 7, 8, 9, 14, 15, 16, 17, 34, 35, 53})
# The distance matrix takes cubic time.
_MOST_ATOMS_FOR_DISTANCES = 300
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def skeleton_of(smiles: str) -> str:
    """A hash of elements and connections alone; empty if the string certainly has no key.

    Each heavy atom is described by the elements at each distance from it. That cannot depend on atom
    order, bond orders, charges, isotopes, stereo or hydrogens, so it may merge too much, never too little.
    """
    try:
        with rdBase.BlockLogs():
            graph = bare_graph(smiles)
    except (ValueError, RuntimeError):
        return ""
    if graph is None or not graph.GetNumAtoms():
        return ""
    elements = [graph.GetAtomWithIdx(index).GetAtomicNum() for index in range(graph.GetNumAtoms())]
    if 0 in elements:
        return ""
    heavy = [element for element in elements if element != 1]
    if len(heavy) > _MOST_ATOMS_FOR_DISTANCES or not _KEEPS_ITS_BONDS.issuperset(heavy):
        return _digest(bytes(sorted(heavy)))
    if len(heavy) < len(elements):
        graph = _without_hydrogens(graph, elements)
    if not heavy:
        return _digest(b"")
    numbers = np.array(heavy, dtype=np.uint64)
    pairs = (Chem.GetDistanceMatrix(graph).astype(np.uint64) << np.uint64(8)) + numbers
    pairs *= _ODD_MULTIPLIER
    pairs ^= pairs >> np.uint64(29)
    pairs *= _ODD_MULTIPLIER
    pairs ^= pairs >> np.uint64(32)
    return _digest(np.sort(pairs.sum(axis=1)).astype("<u8").tobytes())


def _without_hydrogens(graph: Chem.Mol, elements: list[int]) -> Chem.Mol:
    editable = Chem.RWMol(graph)
    editable.BeginBatchEdit()
    for index, element in enumerate(elements):
        if element == 1:
            editable.RemoveAtom(index)
    editable.CommitBatchEdit()
    return editable


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
