"""The reference scorer: slow, plain, and short enough to check against the rules by eye.

It keys every guess afresh, with no skeletons, cache or workers. The fast scorer is tested against it.
"""

import math
import re
from collections.abc import Mapping, Sequence

from casmi_spec.chem.key import key_of
from casmi_spec.chem.release import require_rdkit
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, MetricSource, profile_named

Structures = str | Sequence[str]
"""A list of SMILES, or a cell as the file has it: guesses joined by ';', answers by ','."""


def _slots(guesses: Structures, profile: MetricProfile) -> list[str]:
    slots = [(guess or "").strip() for guess in (guesses.split(";") if isinstance(guesses, str) else guesses)]
    if not profile.failed_guess_keeps_slot:
        slots = [guess for guess in slots if guess]
    if not slots or (profile.longer_lists_rejected and len(slots) > profile.cutoff):
        raise InputError(f"a row with {len(slots)} guesses is rejected; give 1 to {profile.cutoff}")
    return slots[: profile.cutoff]


def _accepted_keys(answers: Structures, profile: MetricProfile) -> set[str]:
    require_rdkit(profile)
    # A comma inside a CXSMILES extension, as in `CC=CC=CC |t:1,3|`, does not part two answers.
    pieces = re.findall(r"(?:\s\|[^|]*\||[^,])+", answers) if isinstance(answers, str) else answers
    accepted = {key_of(answer.strip(), profile.key_recipe) for answer in pieces} - {""}
    if not accepted:
        raise InputError(f"none of the answers {answers!r} has a key; give a valid SMILES that has an InChI")
    return accepted


def _first_hit(slots: list[str], accepted: set[str], profile: MetricProfile) -> int:
    # Invalid and duplicate guesses keep their rank.
    keys = (key_of(guess, profile.key_recipe) for guess in slots)
    return next((rank for rank, key in enumerate(keys, start=1) if key in accepted), 0)


def reference_rank(guesses: Structures, answers: Structures, metric: MetricSource = DEFAULT_METRIC) -> int:
    """The rank of the first guess with the key of an accepted answer; 0 if there is none.

    Args:
        guesses: A list of SMILES, or one text that joins them with ';'.
        answers: The accepted structures, as a list or joined with ','.
        metric: The metric profile to score by.
    """
    profile = profile_named(metric)
    return _first_hit(_slots(guesses, profile), _accepted_keys(answers, profile), profile)


def reference_mrr(
    guesses: Mapping[str, Structures],
    answers: Mapping[str, Structures],
    metric: MetricSource = DEFAULT_METRIC,
) -> float:
    """The mean of 1/rank over the molecules of the truth.

    Args:
        guesses: Each molecule's guesses, by its id. An id that `answers` lacks is ignored.
        answers: Each molecule's accepted structures. A molecule with no guesses scores 0.
        metric: The metric profile to score by.
    """
    if not guesses or not answers:
        raise InputError("the submission or the truth has no molecules; give at least one in each")
    profile = profile_named(metric)
    slots = {molecule: _slots(cell, profile) for molecule, cell in guesses.items()}
    ranks = [
        _first_hit(slots.get(molecule, []), _accepted_keys(cell, profile), profile)
        for molecule, cell in answers.items()
    ]
    return math.fsum(1 / rank for rank in ranks if rank) / len(ranks)
