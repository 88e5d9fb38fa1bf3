"""Tanimoto similarity of Morgan fingerprints, for one pair of structures."""

from rdkit import DataStructs

from casmi_spec.chem.fingerprints import fingerprint_of
from casmi_spec.chem.key import parse


def tanimoto_of(pair: str, radius: int, bits: int) -> str:
    """`pair` is a guess, which can hold no ';', then ';' and an answer. Empty if either is unreadable."""
    first, second = (parse(smiles) for smiles in pair.split(";", 1))
    if first is None or second is None:
        return ""
    return repr(
        DataStructs.TanimotoSimilarity(*(fingerprint_of(each, radius, bits) for each in (first, second)))
    )
