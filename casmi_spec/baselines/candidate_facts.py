"""What is worked out from one SMILES. Molecules of one mass share candidates, and are scored one after another."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from casmi_spec.chem.describe import flat_smiles_of
from casmi_spec.chem.fingerprints import Fingerprint, fingerprint_of, similarities
from casmi_spec.chem.fragments import Cuts, cuts_of, without_stereo

Scores = dict[str, float]

_RADIUS, _BITS = 3, 4096
molecule = lru_cache(maxsize=2**10)(without_stereo)
flat = lru_cache(maxsize=2**12)(flat_smiles_of)


def fingerprint_of_molecule(own: Any) -> Fingerprint:
    return fingerprint_of(own, _RADIUS, _BITS)


@lru_cache(maxsize=2**17)
def fingerprint(smiles: str) -> Fingerprint | None:
    own = molecule(smiles)
    return None if own is None else fingerprint_of_molecule(own)


@lru_cache(maxsize=2**11)
def cuts(smiles: str) -> Cuts | None:
    own = molecule(smiles)
    return None if own is None else cuts_of(own)


def likeness_of(fingerprints: Sequence[Fingerprint], neighbours: Mapping[str, float]) -> list[float]:
    """The `neighbours` score, given each neighbour's weight."""
    tanimoto = similarities([fingerprint(text) for text in neighbours], fingerprints)
    scores = np.zeros(len(fingerprints))
    # One neighbour at a time, so that a score's last digits do not depend on what is scored beside it.
    for row, weight in zip(tanimoto, neighbours.values(), strict=True):
        scores += weight * row**2
    return list(scores.tolist())


def likeness(texts: Sequence[str], neighbours: Mapping[str, float]) -> Scores:
    """The same for each readable structure."""
    prints = {text: own for text in texts if (own := fingerprint(text)) is not None}
    return dict(zip(prints, likeness_of(list(prints.values()), neighbours), strict=True))


def best_first(scores: Scores) -> list[str]:
    """Ties go by a hash of the structure, never by where it stood."""
    return sorted(scores, key=lambda text: (-scores[text], crc32(text.encode()), text))
