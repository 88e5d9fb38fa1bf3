"""The key: the one definition of "the same molecule"."""

from functools import cache
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from casmi_spec.core import limits

KEY_LENGTH = 14
# An atom takes at least one character to write, and a ring two.
_LONGEST_WITHIN_ALL_LIMITS = min(limits.HEAVY_ATOMS, 2 * limits.RINGS)
_TAKES_CANONICAL_TAUTOMER = {"casmi26": True, "massspecgym": False}


class OversizedError(ValueError):
    """The structure is past the limits, and could keep RDKit busy without end."""


def bare_graph(smiles: str) -> Any:
    """Atoms and bonds as written, with no chemistry perceived; None if the text is not SMILES."""
    if len(smiles) > limits.SMILES_CHARACTERS:
        raise OversizedError
    graph = Chem.MolFromSmiles(smiles, sanitize=False)
    if graph is not None:
        bonds, atoms = graph.GetNumBonds(), graph.GetNumAtoms()
        if graph.GetNumHeavyAtoms() > limits.HEAVY_ATOMS or bonds - atoms + 1 > limits.RINGS:
            raise OversizedError
    return graph


def parse(smiles: str) -> Any:
    """The molecule under RDKit's defaults; None if it is invalid or oversized."""
    try:
        with rdBase.BlockLogs():
            if len(smiles) > _LONGEST_WITHIN_ALL_LIMITS and bare_graph(smiles) is None:
                return None
            return Chem.MolFromSmiles(smiles)
    except (ValueError, RuntimeError):
        return None


@cache
def _enumerator() -> Any:
    return rdMolStandardize.TautomerEnumerator()


def key_of(smiles: str, recipe: str = "casmi26") -> str:
    """The key of one string by a metric profile's `key_recipe`, computed afresh; empty if it has none."""
    canonical_tautomer = _TAKES_CANONICAL_TAUTOMER[recipe]
    molecule = parse(smiles)
    if molecule is None:
        return ""
    try:
        with rdBase.BlockLogs():
            if canonical_tautomer:
                Chem.RemoveStereochemistry(molecule)
                molecule = _enumerator().Canonicalize(molecule)
            return str(Chem.MolToInchiKey(molecule))[:KEY_LENGTH]
    except MemoryError:
        # A fact about this machine, not the structure: it must not be cached as "no key".
        raise
    except Exception:
        return ""
