"""The parent of a salt, hydrate, charge form or labelled standard: the compound whose spectrum it gives."""

from functools import cache
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from casmi_spec.chem.key import parse

_CARBON = 6


@cache
def _tools() -> tuple[Any, Any, Any]:
    disconnector = rdMolStandardize.MetalDisconnector()
    # RDKit's own pattern leaves out sodium and potassium bound to sulfur, and parts metals from carbon.
    disconnector.SetMetalNon(Chem.MolFromSmarts("[Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba,Zn,Ag]~[S,Cl,Br,I]"))
    return disconnector, rdMolStandardize.FragmentRemover("", True, True), rdMolStandardize.Uncharger()


def parents_of(smiles: str) -> str:
    """The neutral, unlabelled pieces that are no counter-ion or solvent, largest first and joined by spaces.

    There are several for a mixture, or for a counter-ion that RDKit's list lacks. A structure that is its own
    parent is returned as it was written, and an unreadable one gives the empty string.
    """
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return ""
    try:
        with rdBase.BlockLogs():
            parents = _parents(Chem.Mol(molecule))
    except (ValueError, RuntimeError):
        parents = []
    return smiles.split()[0] if parents in ([], [Chem.MolToSmiles(molecule)]) else " ".join(parents)


def _parents(molecule: Chem.Mol) -> list[str]:
    disconnector, remover, uncharger = _tools()
    for atom in molecule.GetAtoms():
        atom.SetIsotope(0)
    whole = disconnector.Disconnect(Chem.RemoveAllHs(molecule))
    # In sodium acetate every piece is on the list, and in an inorganic salt none has carbon.
    pieces = _organic_pieces(remover.remove(whole)) or _organic_pieces(whole)
    pieces = pieces or Chem.GetMolFrags(remover.remove(whole), asMols=True)
    size = {Chem.MolToSmiles(uncharger.uncharge(piece)): piece.GetNumHeavyAtoms() for piece in pieces}
    return sorted(size, key=lambda text: (-size[text], text))


def _organic_pieces(molecule: Chem.Mol) -> list[Chem.Mol]:
    pieces = Chem.GetMolFrags(molecule, asMols=True)
    return [piece for piece in pieces if any(atom.GetAtomicNum() == _CARBON for atom in piece.GetAtoms())]
