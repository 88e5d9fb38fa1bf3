"""The reference scorer: slow, plain, and short enough to check against the rules by eye.

It keys every guess afresh, with no skeletons, cache or workers. The fast scorer is tested against it.
"""

import math
from collections.abc import Mapping, Sequence

from casmi_spec.chem.key import key_of
from casmi_spec.chem.release import require_rdkit
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named

Structures = str | Sequence[str]
"""A list of SMILES, or a cell as the file has it: guesses joined by ';', answers by ','."""


def _pieces(cell: Structures, separator: str) -> list[str]:
    pieces = cell.split(separator) if isinstance(cell, str) else cell
    return [piece.strip() for piece in pieces if piece.strip()]


def _slots(guesses: Structures, metric: str) -> list[str]:
    profile = profile_named(metric)
    slots = _pieces(guesses, ";")
    if not slots or (profile.longer_lists_rejected and len(slots) > profile.cutoff):
        raise InputError(f"a row with {len(slots)} guesses is rejected; give 1 to {profile.cutoff}")
    return slots[: profile.cutoff]


def _accepted_keys(answers: Structures, metric: str) -> set[str]:
    require_rdkit(profile_named(metric))
    recipe = profile_named(metric).key_recipe
    accepted = {key_of(answer, recipe) for answer in _pieces(answers, ",")} - {""}
    if not accepted:
        raise InputError(f"none of the answers {answers!r} has a key; give a valid SMILES that has an InChI")
    return accepted


def _first_hit(slots: list[str], accepted: set[str], metric: str) -> int:
    recipe = profile_named(metric).key_recipe
    # Invalid and duplicate guesses keep their rank.
    return next((rank for rank, guess in enumerate(slots, start=1) if key_of(guess, recipe) in accepted), 0)


def reference_rank(guesses: Structures, answers: Structures, metric: str = DEFAULT_METRIC) -> int:
    """The rank of the first guess with the key of an accepted answer; 0 if there is none."""
    return _first_hit(_slots(guesses, metric), _accepted_keys(answers, metric), metric)


def reference_mrr(
    guesses: Mapping[str, Structures], answers: Mapping[str, Structures], metric: str = DEFAULT_METRIC
) -> float:
    """The mean of 1/rank over the molecules of the truth. A missing one scores 0; an unknown is ignored."""
    if not guesses or not answers:
        raise InputError("the submission or the truth has no molecules; give at least one in each")
    slots = {molecule: _slots(cell, metric) for molecule, cell in guesses.items()}
    ranks = [
        _first_hit(slots.get(molecule, []), _accepted_keys(cell, metric), metric)
        for molecule, cell in answers.items()
    ]
    return math.fsum(1 / rank for rank in ranks if rank) / len(ranks)
