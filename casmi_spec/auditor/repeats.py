"""Guesses that repeat an earlier one. This uses no arrays, because loading NumPy would slow an audit by half."""

from collections import Counter
from collections.abc import Mapping, Sequence

from casmi_spec.chem import lookup
from casmi_spec.core.profiles import MetricProfile


def earlier_with_same_key(lists: Sequence[Sequence[str]], profile: MetricProfile) -> list[dict[int, int]]:
    """For each list, the index of each item that has an earlier item's key, with the first such item's index."""
    outlines = lookup.outlines(guess for guesses in lists for guess in guesses)
    skeleton = {guess: outline.skeleton for guess, outline in outlines.items() if outline.status == "ok"}
    key = lookup.keys((guess for guesses in lists for guess in _alike(guesses, skeleton)), profile)
    repeats = []
    for guesses in lists:
        first: dict[str, int] = {}
        earliest = {
            index: first.setdefault(identity, index)
            for index, guess in enumerate(guesses)
            if guess in skeleton and (identity := key.get(guess, guess))
        }
        repeats.append({index: earlier for index, earlier in earliest.items() if earlier < index})
    return repeats


def _alike(guesses: Sequence[str], skeleton: Mapping[str, str]) -> list[str]:
    """Equal keys imply equal skeletons, so only these spellings need a key."""
    spellings = [guess for guess in dict.fromkeys(guesses) if guess in skeleton]
    uses = Counter(map(skeleton.get, spellings))
    return [guess for guess in spellings if uses[skeleton[guess]] > 1]
