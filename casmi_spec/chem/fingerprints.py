"""Morgan fingerprints, and the Tanimoto similarity of many structures to a few."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from rdkit import DataStructs
from rdkit.Chem import rdFingerprintGenerator

from casmi_spec.core.arrays import Floats

Fingerprint = Any


@cache
def _generator(radius: int, bits: int) -> Any:
    return rdFingerprintGenerator.GetMorganGenerator(radius=radius, fpSize=bits)


def fingerprint_of(molecule: Any, radius: int, bits: int) -> Fingerprint:
    return _generator(radius, bits).GetFingerprint(molecule)


def similarities(few: Sequence[Fingerprint], many: Sequence[Fingerprint]) -> Floats:
    """One row for each of `few`, and one column for each of `many`."""
    rows = [DataStructs.BulkTanimotoSimilarity(each, many) for each in few]
    return np.array(rows, dtype=float).reshape(len(few), len(many))
