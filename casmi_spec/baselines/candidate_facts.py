"""What is worked out from one SMILES. Molecules of one mass share candidates, and are scored one after another."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from casmi_spec.chem.describe import flat_smiles_of
from casmi_spec.chem.fingerprints import Fingerprint, fingerprint_of, similarities
from casmi_spec.chem.fragments import Cuts, cuts_of, without_stereo
from casmi_spec.core.arrays import stable_hashes

Scores = dict[str, float]

_RADIUS, _BITS = 3, 4096
_molecule = lru_cache(maxsize=2**11)(without_stereo)
flat = lru_cache(maxsize=2**12)(flat_smiles_of)


@lru_cache(maxsize=2**16)
def fingerprint(smiles: str) -> Fingerprint | None:
    molecule = _molecule(smiles)
    return None if molecule is None else fingerprint_of(molecule, _RADIUS, _BITS)


@lru_cache(maxsize=2**11)
def cuts(smiles: str) -> Cuts:
    """For a structure that has a fingerprint."""
    return cuts_of(_molecule(smiles))


def likeness(texts: Sequence[str], neighbours: Mapping[str, float]) -> Scores:
    """The `neighbours` score of each readable structure."""
    prints = {text: own for text in texts if (own := fingerprint(text)) is not None}
    tanimoto = similarities([fingerprint(text) for text in neighbours], list(prints.values()))
    weights = np.array(list(neighbours.values()))
    return dict(zip(prints, (tanimoto**2 * weights[:, None]).sum(axis=0).tolist(), strict=True))


def best_first(scores: Scores) -> list[str]:
    """Ties go by a hash of the structure, never by where it stood."""
    texts = list(scores)
    return [texts[at] for at in np.lexsort((stable_hashes(texts), -np.array(list(scores.values())))).tolist()]
