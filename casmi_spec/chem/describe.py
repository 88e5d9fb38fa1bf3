"""Cheap facts about one structure, as text that the cache can hold. `lookup` gives them types."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from casmi_spec.chem.key import OversizedError, bare_graph, key_of, parse
from casmi_spec.chem.masses import ELECTRON
from casmi_spec.chem.skeleton import PLAIN, HeavyAtoms, hashed, heavy_atoms
from casmi_spec.core import limits

_VALENCES = Chem.SanitizeFlags.SANITIZE_CLEANUP | Chem.SanitizeFlags.SANITIZE_PROPERTIES
_RINGS = Chem.SanitizeFlags.SANITIZE_SYMMRINGS | Chem.SanitizeFlags.SANITIZE_KEKULIZE
_AROMATIC = re.compile("[cnos]")


class _Reading(NamedTuple):
    status: str
    atoms: HeavyAtoms | None = None
    pieces: int = 1


def outlines_of(texts: Sequence[str]) -> list[str]:
    """For each: `ok`, the skeleton and the number of pieces, joined by spaces; or the reason that it has no key."""
    with rdBase.BlockLogs():
        readings = [_reading(smiles) for smiles in texts]
    skeletons = hashed([reading.atoms for reading in readings])
    return [
        f"ok {skeleton} {reading.pieces}" if skeleton else reading.status
        for reading, skeleton in zip(readings, skeletons, strict=True)
    ]


def _reading(smiles: str) -> _Reading:
    try:
        graph = bare_graph(smiles)
        return _Reading("invalid") if graph is None else _checked(smiles, graph)
    except OversizedError:
        return _Reading("oversized")
    except (ValueError, RuntimeError):
        return _Reading("invalid")


def _checked(smiles: str, graph: Chem.Mol) -> _Reading:
    if PLAIN.fullmatch(smiles):
        # A plain structure that passes these checks is valid and has an InChI. One that fails may still be valid.
        checks = _VALENCES | _RINGS if _AROMATIC.search(smiles) else _VALENCES
        if not Chem.SanitizeMol(graph, checks, catchErrors=True):
            return _Reading("ok", heavy_atoms(graph, smiles))
    molecule = Chem.MolFromSmiles(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return _Reading("invalid")
    atoms = heavy_atoms(graph)
    Chem.RemoveStereochemistry(molecule)
    # A plain InChI is far cheaper than the key, which is asked only to confirm a failure.
    if not atoms or not (_has_inchi(molecule) or key_of(smiles)):
        return _Reading("no-inchi")
    return _Reading("ok", atoms, len(Chem.GetMolFrags(molecule)))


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
