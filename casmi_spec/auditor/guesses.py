"""What the auditor and the repair both need to know about guesses."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from casmi_spec.chem import lookup
from casmi_spec.chem.lookup import Outline
from casmi_spec.core import limits
from casmi_spec.core.profiles import MetricProfile


def is_saved_list(guess: str) -> bool:
    """Whether it is a Python or JSON list that was saved as text: ['CCO', 'CCC']."""
    return guess.startswith(("['", '["')) and guess.endswith(("']", '"]'))


def joined_guesses(guesses: Iterable[str]) -> dict[str, list[str]]:
    """The pieces of each guess that is really several SMILES joined by commas, spaces or bars."""
    short = [guess for guess in guesses if len(guess) <= limits.SMILES_CHARACTERS]
    split = {
        guess: [piece for piece in re.split(r"[\s,|]+", guess) if piece]
        for guess in short
        # A space and then '|' start a CXSMILES extension.
        if re.search(r"[\s,|]", guess) and not re.search(r"\s\|", guess)
    }
    # Saving a list as text doubles each backslash.
    listed = {
        guess: re.findall(r"['\"]([^'\"\s,]+)['\"]", guess.replace("\\\\", "\\"))
        for guess in short
        if is_saved_list(guess)
    }
    outline = lookup.outlines(piece for pieces in (split | listed).values() for piece in pieces)

    def are_guesses(guess: str, pieces: list[str]) -> bool:
        valid = [outline[piece].status == "ok" for piece in pieces]
        if guess in listed:
            return any(valid)
        return len(pieces) > 1 and (all(valid) or ("," in guess.split()[0] and sum(valid) > 1))

    return {guess: pieces for guess, pieces in (split | listed).items() if are_guesses(guess, pieces)}


def earlier_twins(
    lists: Sequence[Sequence[str]], outline: Mapping[str, Outline], profile: MetricProfile
) -> list[dict[int, int]]:
    """For each list, the index of each guess that has an earlier one's key, and that one's index."""
    colliding = []
    for guesses in lists:
        distinct = [guess for guess in dict.fromkeys(guesses) if outline[guess].status == "ok"]
        uses = Counter(outline[guess].skeleton for guess in distinct)
        colliding.append({guess for guess in distinct if uses[outline[guess].skeleton] > 1})
    key = lookup.keys(sorted(set().union(*colliding)), profile)
    twins = []
    for guesses, keyed in zip(lists, colliding, strict=True):
        first: dict[str, int] = {}
        seen = {
            index: first.setdefault((key[guess] if guess in keyed else "") or f"as written {guess}", index)
            for index, guess in enumerate(guesses)
            if outline[guess].status == "ok"
        }
        twins.append({index: earlier for index, earlier in seen.items() if earlier != index})
    return twins
