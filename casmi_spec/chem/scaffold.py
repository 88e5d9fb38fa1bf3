"""Bemis-Murcko scaffolds: the rings, and the chains that join them."""

from collections.abc import Iterable

from rdkit import Chem, rdBase

from casmi_spec.chem.key import parse
from casmi_spec.chem.twins import parents
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute

NO_RING = "-"
_SCAFFOLD = Task("scaffolds", "casmi_spec.chem.scaffold:scaffold_of", 5e-4)


def scaffolds(texts: Iterable[str]) -> dict[str, str]:
    """Of each structure's largest parent, as stereo-free canonical SMILES.

    `NO_RING` if there is none, and empty if the structure is unreadable.
    """
    listed = list(texts)
    largest = [own[0] if own else "" for own in parents(listed)]
    known = compute(_SCAFFOLD, largest)
    return {text: known[parent] for text, parent in zip(listed, largest, strict=True)}


def scaffold_of(smiles: str) -> str:
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return ""
    with rdBase.BlockLogs():
        Chem.RemoveStereochemistry(molecule)
        scaffold = Chem.MurckoDecompose(molecule)
        scaffold.ClearComputedProps()
        scaffold.UpdatePropertyCache(strict=False)
        Chem.FastFindRings(scaffold)
        return str(Chem.MolToSmiles(scaffold, isomericSmiles=False)) or NO_RING
