"""Cheap facts about one structure, as text that the cache can hold. `lookup` gives them types."""

import re

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from casmi_spec.chem.key import OversizedError, bare_graph, key_of, parse
from casmi_spec.chem.masses import ELECTRON
from casmi_spec.chem.skeleton import PLAIN, skeleton_of_graph
from casmi_spec.core import limits

_VALENCES = Chem.SanitizeFlags.SANITIZE_CLEANUP | Chem.SanitizeFlags.SANITIZE_PROPERTIES
_RINGS = Chem.SanitizeFlags.SANITIZE_SYMMRINGS | Chem.SanitizeFlags.SANITIZE_KEKULIZE
_AROMATIC = re.compile("[cnos]")


def outline_of(smiles: str) -> str:
    """`ok`, the skeleton and the number of pieces, joined by spaces; or else the reason that there is no key."""
    try:
        with rdBase.BlockLogs():
            return _outline(smiles)
    except OversizedError:
        return "oversized"
    except (ValueError, RuntimeError):
        return "invalid"


def _outline(smiles: str) -> str:
    graph = bare_graph(smiles)
    if graph is None:
        return "invalid"
    if PLAIN.fullmatch(smiles):
        # A plain structure that passes these checks is valid and has an InChI. One that fails may still be valid.
        checks = _VALENCES | _RINGS if _AROMATIC.search(smiles) else _VALENCES
        if not Chem.SanitizeMol(graph, checks, catchErrors=True):
            return f"ok {skeleton_of_graph(graph, smiles)} 1"
    molecule = Chem.MolFromSmiles(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return "invalid"
    skeleton = skeleton_of_graph(graph)
    Chem.RemoveStereochemistry(molecule)
    # A plain InChI is far cheaper than the key, which is asked only to confirm a failure.
    if not skeleton or not (_has_inchi(molecule) or key_of(smiles)):
        return "no-inchi"
    return f"ok {skeleton} {len(Chem.GetMolFrags(molecule))}"


def _has_inchi(molecule: Chem.Mol) -> bool:
    try:
        return bool(Chem.MolToInchi(molecule))
    except (ValueError, RuntimeError):
        return False


def flat_smiles_of(smiles: str) -> str:
    """The stereo-free canonical SMILES; empty if invalid."""
    molecule = parse(smiles)
    if molecule is None:
        return ""
    Chem.RemoveStereochemistry(molecule)
    return str(Chem.MolToSmiles(molecule))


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
