"""Cheap facts about one structure, as text that the cache can hold. `lookup` gives them types."""

import re
from hashlib import blake2b

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from casmi_spec.chem.key import OversizedError, bare_graph, key_of, parse
from casmi_spec.chem.masses import ELECTRON
from casmi_spec.chem.skeleton import skeleton_of
from casmi_spec.core import limits

# Organic atoms with ordinary bonds and charges: if RDKit accepts such a structure, it has an InChI.
_PLAIN = re.compile(r"(?:[CNOPSFIcnos0-9()=#/\\%-]|(?<=C)l|Br|\[(?:C@@?H?|nH|[Nn]\+|O-)\]){1,500}")


def outline_of(smiles: str) -> str:
    """Status, skeleton, hash of the stereo-free canonical SMILES and fragment count, joined by spaces."""
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return "oversized" if _is_oversized(smiles) else "invalid"
    skeleton = skeleton_of(smiles)
    with rdBase.BlockLogs():
        Chem.RemoveStereochemistry(molecule)
        # A plain InChI is far cheaper than the key, which is asked only to confirm a failure.
        if not skeleton or not (_PLAIN.fullmatch(smiles) or _has_inchi(molecule) or key_of(smiles)):
            return "no-inchi"
        flat = blake2b(Chem.MolToSmiles(molecule).encode(), digest_size=12).hexdigest()
    return f"ok {skeleton} {flat} {len(Chem.GetMolFrags(molecule))}"


def _has_inchi(molecule: Chem.Mol) -> bool:
    try:
        return bool(Chem.MolToInchi(molecule))
    except (ValueError, RuntimeError):
        return False


def _is_oversized(smiles: str) -> bool:
    try:
        with rdBase.BlockLogs():
            bare_graph(smiles)
    except (ValueError, RuntimeError) as error:
        return isinstance(error, OversizedError)
    return False


def canonical_of(smiles: str) -> str:
    molecule = parse(smiles)
    return "" if molecule is None else str(Chem.MolToSmiles(molecule))


def composition_of(smiles: str) -> str:
    """Formula and the summed monoisotopic masses of the atoms, joined by a space; empty if invalid."""
    molecule = parse(smiles)
    if molecule is None:
        return ""
    mass = rdMolDescriptors.CalcExactMolWt(molecule) + Chem.GetFormalCharge(molecule) * ELECTRON
    return f"{rdMolDescriptors.CalcMolFormula(molecule)} {mass:.8f}"


def smiles_of_inchi(inchi: str) -> str:
    if len(inchi) > limits.SMILES_CHARACTERS:
        return ""
    try:
        with rdBase.BlockLogs():
            molecule = Chem.MolFromInchi(inchi)
    except (ValueError, RuntimeError):
        return ""
    return "" if molecule is None else str(Chem.MolToSmiles(molecule))
