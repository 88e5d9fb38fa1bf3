"""Other ways to write a structure, and near relatives of it: where keys and scorers go wrong."""

import random
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from casmi_spec.chem.key import parse
from casmi_spec.core.errors import InputError, clipped

_MOST_TAUTOMERS = 16


def _molecule(smiles: str) -> Any:
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        raise InputError(f"{clipped(smiles)!r} is not a valid SMILES")
    return molecule


def respelled(smiles: str, seed: int, *, kekule: bool = False, hydrogens: bool = False) -> str:
    """The same molecule with its atoms in another order."""
    molecule = Chem.AddHs(_molecule(smiles)) if hydrogens else _molecule(smiles)
    order = random.Random(seed).sample(range(molecule.GetNumAtoms()), molecule.GetNumAtoms())
    return str(Chem.MolToSmiles(Chem.RenumberAtoms(molecule, order), canonical=False, kekuleSmiles=kekule))


def tautomers_of(smiles: str) -> list[str]:
    """Some of its tautomers, its own form among them."""
    enumerator = rdMolStandardize.TautomerEnumerator()
    enumerator.SetMaxTautomers(_MOST_TAUTOMERS)
    with rdBase.BlockLogs():
        return list(enumerator.Enumerate(_molecule(smiles)).smiles)


def relatives_of(smiles: str) -> list[str]:
    """With no stereo, and with each atom in turn made an isotope, given a proton, or robbed of one."""
    molecule = _molecule(smiles)
    found = [Chem.MolToSmiles(molecule, isomericSmiles=False)]
    for index in range(molecule.GetNumAtoms()):
        for protons in (0, 1, -1):
            edited = Chem.Mol(molecule)
            atom = edited.GetAtomWithIdx(index)
            hydrogens = atom.GetTotalNumHs() + protons
            if not protons:
                atom.SetIsotope(round(atom.GetMass()) + 1)
            elif hydrogens >= 0 and atom.GetSymbol() in ("N", "O", "S"):
                atom.SetNoImplicit(True)
                atom.SetNumExplicitHs(hydrogens)
                atom.SetFormalCharge(atom.GetFormalCharge() + protons)
            found.append(Chem.MolToSmiles(edited))
    return [text for text in dict.fromkeys(found) if parse(text) is not None]
