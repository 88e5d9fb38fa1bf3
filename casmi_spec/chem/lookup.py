"""Facts about many structures at once: from the cache, or computed on all cores and then cached."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from casmi_spec.chem.release import require_rdkit
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.progress import progress

if TYPE_CHECKING:
    from casmi_spec.compute.workers import Workers

_TEXTS_AT_ONCE = 2**18
_SKELETON = Task("skeletons", "casmi_spec.chem.skeleton:skeletons_of", 6e-5, takes_lists=True)
_OUTLINE = Task("structures", "casmi_spec.chem.describe:outlines_of", 1e-4, takes_lists=True)
_FLAT = Task("stereo-free SMILES", "casmi_spec.chem.describe:flat_smiles_of", 3e-4)
_CANONICAL = Task("canonical SMILES", "casmi_spec.chem.describe:canonical_of", 2e-4)
_COMPOSITION = Task("masses", "casmi_spec.chem.describe:composition_of", 1.5e-4)
_FROM_INCHI = Task("InChIs", "casmi_spec.chem.describe:smiles_of_inchi", 4e-4)


class Outline(NamedTuple):
    status: str
    """`ok`, or why there is no key: `invalid`, `oversized` or `no-inchi`."""
    skeleton: str = ""
    fragments: str = "1"


def _tautomer_effort(smiles: str) -> float:
    """Tautomers multiply with heteroatoms and unsaturation, and each costs more in a larger molecule."""
    unsaturation = smiles.count("=") + smiles.count("c") / 2
    return len(re.findall("[NOSn]", smiles)) * unsaturation * len(smiles)


def keys(texts: Iterable[str], profile: MetricProfile, workers: "Workers | None" = None) -> dict[str, str]:
    """Each string's key; empty where it has none."""
    require_rdkit(profile)
    seconds, effort = (0.02, _tautomer_effort) if profile.canonical_tautomer else (4e-4, None)
    task = Task("keys", "casmi_spec.chem.key:key_of", seconds, (profile.key_recipe,), effort=effort)
    return compute(task, texts, workers)


def skeleton_bytes(texts: Sequence[str], *, validate: bool) -> bytearray:
    """Eight bytes for each string's skeleton; zeros if it certainly has no key.

    `validate` takes twice as long, and gives zeros to every string that has no key.
    """
    task, skeletons = _OUTLINE if validate else _SKELETON, bytearray()
    with progress(task.label, len(texts)) as advance:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            some = texts[start : start + _TEXTS_AT_ONCE]
            with advance.standing_for(len(some)):
                known = compute(task, some)
            found = [known[text].partition(" ")[2][:16] if validate else known[text] for text in some]
            skeletons += bytes.fromhex("".join([digits.zfill(16) for digits in found]))
    return skeletons


def outlines(texts: Iterable[str]) -> dict[str, Outline]:
    return {text: Outline(*value.split()) for text, value in compute(_OUTLINE, texts).items()}


def flat_smiles(texts: Iterable[str]) -> dict[str, str]:
    """Stereo-free canonical SMILES, which may merge candidates but never decide a hit; empty if invalid."""
    return compute(_FLAT, texts)


def canonical_smiles(texts: Iterable[str]) -> dict[str, str]:
    return compute(_CANONICAL, texts)


def compositions(texts: Iterable[str]) -> dict[str, tuple[str, float]]:
    """Formula and monoisotopic mass (no electron counted); ("", nan) for an invalid string."""
    split = ((text, value.rpartition(" ")) for text, value in compute(_COMPOSITION, texts).items())
    return {text: (formula, float(mass or "nan")) for text, (formula, _, mass) in split}


def inchis_as_smiles(texts: Iterable[str]) -> dict[str, str]:
    """SMILES for those of the texts that are readable InChIs."""
    converted = compute(_FROM_INCHI, (text for text in texts if text.startswith("InChI=")))
    return {inchi: smiles for inchi, smiles in converted.items() if smiles}
