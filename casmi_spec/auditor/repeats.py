"""Guesses that repeat an earlier one. This uses no arrays, because loading NumPy would slow an audit by half."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from casmi_spec.chem import lookup
from casmi_spec.core.profiles import MetricProfile


def earlier_with_same_key(lists: Sequence[Sequence[str]], profile: MetricProfile) -> list[dict[int, int]]:
    """For each list, the index of each item that has an earlier item's key, with the first such item's index."""
    outlines = lookup.outlines(chain.from_iterable(lists))
    skeleton = {guess: outline.skeleton for guess, outline in outlines.items() if outline.status == "ok"}
    suspects = [at for at, guesses in enumerate(lists) if len(set(map(skeleton.get, guesses))) < len(guesses)]
    key = lookup.keys((guess for at in suspects for guess in _alike(lists[at], skeleton)), profile)
    repeats: list[dict[int, int]] = [{} for _ in lists]
    for at in suspects:
        first: dict[str, int] = {}
        for index, guess in enumerate(lists[at]):
            if (
                guess in skeleton
                and (identity := key.get(guess, guess))
                and first.setdefault(identity, index) < index
            ):
                repeats[at][index] = first[identity]
    return repeats


def _alike(guesses: Sequence[str], skeleton: Mapping[str, str]) -> list[str]:
    """Equal keys imply equal skeletons, so only these spellings need a key."""
    spellings = [guess for guess in dict.fromkeys(guesses) if guess in skeleton]
    uses = Counter(map(skeleton.get, spellings))
    return [guess for guess in spellings if uses[skeleton[guess]] > 1]
