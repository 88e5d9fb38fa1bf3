"""The reference scorer: slow, plain, and short enough to check against the rules by eye.

It keys every guess afresh, with no skeletons, cache or workers. The fast scorer is tested against it.
"""

from collections.abc import Mapping, Sequence

from casmi_spec.chem.key import key_of
from casmi_spec.chem.release import require_rdkit
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named


def reference_rank(guesses: Sequence[str], answers: Sequence[str], metric: str = DEFAULT_METRIC) -> int:
    """The rank of the first guess with the key of an accepted answer; 0 if there is none."""
    profile = profile_named(metric)
    require_rdkit(profile)
    accepted = {key_of(answer, metric) for answer in answers} - {""}
    if not accepted:
        raise InputError(f"none of the answers {list(answers)} has a key")
    # Invalid and duplicate guesses keep their rank.
    for rank, guess in enumerate(guesses[: profile.cutoff], start=1):
        if key_of(guess, metric) in accepted:
            return rank
    return 0


def reference_mrr(
    guesses: Mapping[str, Sequence[str]], answers: Mapping[str, Sequence[str]], metric: str = DEFAULT_METRIC
) -> float:
    """The mean of 1/rank over the molecules of the truth. A missing one scores 0; an unknown is ignored."""
    if not answers:
        raise InputError("the truth has no molecules")
    ranks = [reference_rank(guesses.get(molecule, []), answers[molecule], metric) for molecule in answers]
    return sum(1 / rank for rank in ranks if rank) / len(ranks)
