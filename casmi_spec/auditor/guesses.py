"""What the auditor and the repair both need to know about guesses."""

import re
from collections.abc import Iterable, Sequence

from casmi_spec.chem import lookup
from casmi_spec.core import limits
from casmi_spec.data.submission import split_guesses

# No SMILES starts like this.
_CONTINUES_AN_INCHI = re.compile(r"[\d/+(-]")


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


def split_around_inchis(cells: Sequence[str]) -> list[str]:
    """The guesses in a row's cells, with each InChI whole although its commas and semicolons had split it."""
    if "InChI=" not in (whole := ";".join(cells)):
        return split_guesses(whole)
    guesses: list[str] = []
    for cell in cells:
        separator = ","
        for piece in map(str.strip, cell.split(";")):
            if guesses and is_inchi(guesses[-1]) and _CONTINUES_AN_INCHI.match(piece):
                guesses[-1] += separator + piece
                separator = ";"
            elif piece:
                guesses.append(piece)
                separator = ";"
            else:
                separator += ";"
    return guesses


def is_inchi(guess: str) -> bool:
    return guess.startswith("InChI=")
