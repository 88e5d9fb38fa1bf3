"""Facts about many structures at once: from the cache, or computed on all cores and then cached."""

import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from casmi_spec.chem.release import require_rdkit
from casmi_spec.compute import cache
from casmi_spec.compute.task import Task
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.progress import progress

if TYPE_CHECKING:
    from casmi_spec.compute.workers import Workers

_SAVE_EVERY_SECONDS = 1.0
_SKELETON = Task("skeletons", "casmi_spec.chem.skeleton:skeleton_of", 1.5e-4)
_OUTLINE = Task("structures", "casmi_spec.chem.describe:outline_of", 5e-4)
_CANONICAL = Task("canonical SMILES", "casmi_spec.chem.describe:canonical_of", 2e-4)
_COMPOSITION = Task("masses", "casmi_spec.chem.describe:composition_of", 1.5e-4)
_FROM_INCHI = Task("InChIs", "casmi_spec.chem.describe:smiles_of_inchi", 4e-4)


class Outline(NamedTuple):
    status: str
    """`ok`, or why there is no key: `invalid`, `oversized` or `no-inchi`."""
    skeleton: str = ""
    flat: str = ""
    """Equal for equal stereo-free canonical SMILES. May merge candidates; never decides a hit."""
    fragments: str = "1"


def compute(task: Task, texts: Iterable[str], workers: "Workers | None" = None) -> dict[str, str]:
    """The task's value for each distinct text. An interrupted run keeps what it had computed."""
    distinct = list(dict.fromkeys(texts))
    known = cache.recall(task.name, distinct)
    missing = [text for text in distinct if text not in known]
    if not missing:
        return known
    from casmi_spec.compute.workers import run

    unsaved: dict[str, str] = {}
    saved_at = time.monotonic()
    batches = run(task, missing, workers)
    try:
        with progress(task.label, len(missing)) as advance:
            for batch in batches:
                known |= batch
                unsaved |= batch
                advance(len(batch))
                if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                    cache.remember(task.name, unsaved)
                    unsaved, saved_at = {}, time.monotonic()
    finally:
        batches.close()
        cache.remember(task.name, unsaved)
    return known


def _tautomer_effort(smiles: str) -> float:
    """Tautomers multiply with heteroatoms and unsaturation, and each costs more in a larger molecule."""
    unsaturation = smiles.count("=") + smiles.count("c") / 2
    return len(re.findall("[NOSn]", smiles)) * unsaturation * len(smiles)


def keys(texts: Iterable[str], profile: MetricProfile, workers: "Workers | None" = None) -> dict[str, str]:
    """Each string's key; empty where it has none."""
    require_rdkit(profile)
    seconds = 0.02 if profile.canonical_tautomer else 4e-4
    task = Task("keys", "casmi_spec.chem.key:key_of", seconds, (profile.name,), effort=_tautomer_effort)
    return compute(task, texts, workers)


def skeletons(texts: Iterable[str]) -> dict[str, str]:
    return compute(_SKELETON, texts)


def outlines(texts: Iterable[str]) -> dict[str, Outline]:
    return {text: Outline(*value.split()) for text, value in compute(_OUTLINE, texts).items()}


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
