"""Tanimoto similarity of Morgan fingerprints, for one pair of structures."""

from functools import cache
from typing import Any

from rdkit import DataStructs
from rdkit.Chem import rdFingerprintGenerator

from casmi_spec.chem.key import parse


@cache
def _generator(radius: int, bits: int) -> Any:
    return rdFingerprintGenerator.GetMorganGenerator(radius=radius, fpSize=bits)


def tanimoto_of(pair: str, radius: int, bits: int) -> str:
    """`pair` is a guess, which can hold no ';', then ';' and an answer. Empty if either is unreadable."""
    first, second = (parse(smiles) for smiles in pair.split(";", 1))
    if first is None or second is None:
        return ""
    fingerprint = _generator(radius, bits).GetFingerprint
    return repr(DataStructs.TanimotoSimilarity(fingerprint(first), fingerprint(second)))
