"""The checks for what an accepted file wastes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from casmi_spec.auditor.findings import Finding, finding
from casmi_spec.auditor.guesses import is_inchi, is_saved_list, joined_guesses
from casmi_spec.auditor.repeats import earlier_with_same_key
from casmi_spec.chem import lookup
from casmi_spec.core import limits
from casmi_spec.core.errors import clipped, counted
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.submission import FALLBACK_GUESS, SubmissionRow

_FREES = "--fix frees the slot"
_NO_KEY = {
    "invalid": ("invalid-smiles", "is not a valid SMILES"),
    "no-inchi": ("no-inchi", "has no InChI, so it has no key and never matches"),
    "oversized": (
        "oversized-guess",
        f"is over {limits.SMILES_CHARACTERS:,} characters, {limits.HEAVY_ATOMS:,} heavy atoms or "
        f"{limits.RINGS} rings, and never matches",
    ),
}
_FILLERS = {"CCO", "C", "CC", FALLBACK_GUESS}
_SHARERS_FOR_PLACEHOLDER = 3


def guess_warnings(entries: Sequence[SubmissionRow], profile: MetricProfile) -> Iterator[Finding]:
    outline = lookup.outlines(chain.from_iterable(entry.guesses for entry in entries))
    joined = joined_guesses(outline)
    problems = {guess: list(_problems(guess, outline[guess], guess in joined)) for guess in outline}
    flawed = {guess for guess in outline if problems[guess] or guess in joined}
    twins = earlier_with_same_key([entry.guesses for entry in entries], profile)
    flat = lookup.flat_smiles(
        entry.guesses[index]
        for entry, twin_of in zip(entries, twins, strict=True)
        for pair in twin_of.items()
        for index in pair
    )
    for (line, molecule, _, guesses), twin_of in zip(entries, twins, strict=True):
        if not twin_of and flawed.isdisjoint(guesses):
            continue
        for index, guess in enumerate(guesses):
            at = line, molecule, index + 1, guess
            if guess in joined:
                message = _about_joined(guess, len(joined[guess]), outline[guess])
                yield finding("joined-guesses", message, "join guesses with ';' (--fix does this)", *at)
            if index in twin_of:
                earlier = guesses[twin_of[index]]
                message = f"same key as slot {twin_of[index] + 1} ({_relation(earlier, guess, flat)})"
                yield finding("duplicate-guess", message, _FREES, *at, earlier)
            for code, message, remedy in problems[guess]:
                yield finding(code, message, remedy, *at)


def _relation(earlier: str, guess: str, flat: Mapping[str, str]) -> str:
    if earlier == guess:
        return "the same text"
    if flat[earlier] == flat[guess]:
        return "a stereoisomer or another spelling"
    return "a tautomer, or another charge or isotope"


def _about_joined(guess: str, n_pieces: int, outline: lookup.Outline) -> str:
    counts = "only the first counts" if outline.status == "ok" else "none counts"
    if is_saved_list(guess):
        return f"the cell is a list saved as text, so {counts}"
    by = "commas" if "," in guess else "bars" if "|" in guess else "spaces"
    return f"{n_pieces} guesses are joined by {by}, so {counts}"


def _problems(guess: str, outline: lookup.Outline, is_joined: bool) -> Iterator[tuple[str, str, str]]:
    """The code, message and remedy for what is wrong with a guess's structure, wherever it stands."""
    shown = repr(clipped(guess))
    if outline.status != "ok":
        code, problem = _NO_KEY[outline.status]
        cause, remedy = (" but an InChI", "--fix converts it") if is_inchi(guess) else ("", _FREES)
        yield code, f"{shown} {problem}{cause}", remedy
        return
    if len(guess.split(maxsplit=1)) > 1 and not is_joined:
        message = f"in {shown}, the text after the space is not read as a guess"
        yield "text-after-space", message, "remove it, or join guesses with ';'"
    if outline.fragments != "1":
        message = f"{shown} has {outline.fragments} parts, and the key keeps them all"
        yield "salt-or-mixture", message, "submit the parent molecule alone"


def row_warnings(entries: Sequence[SubmissionRow], profile: MetricProfile) -> Iterator[Finding]:
    sharers = Counter(tuple(guesses) for _, guesses in {(e.molecule_id, tuple(e.guesses)) for e in entries})
    for line, molecule, _, guesses in entries:
        if 0 < len(guesses) < profile.cutoff:
            message = f"only {len(guesses)} of {profile.cutoff} slots are used"
            remedy = "add guesses: a later one can only raise the score"
            yield finding("unused-slots", message, remedy, line, molecule, len(guesses) + 1)
        count = sharers[tuple(guesses)]
        # Two molecules may be isomers with one list; fillers, or a whole file of one list, are no accident.
        is_filler = _FILLERS.issuperset(guesses) or count == len(entries)
        if guesses and (
            count >= (2 if is_filler else _SHARERS_FOR_PLACEHOLDER) or guesses == [FALLBACK_GUESS]
        ):
            message = f"the list {clipped(';'.join(guesses), 30)!r} is given for {counted(count, 'molecule')}"
            yield finding("placeholder-row", message, "give this molecule its own guesses", line, molecule)


def unstable_keys(entries: Sequence[SubmissionRow], profile: MetricProfile) -> Iterator[Finding]:
    canonical = lookup.canonical_smiles(guess for entry in entries for guess in entry.guesses)
    rewritten = {guess: text for guess, text in canonical.items() if text and text != guess}
    key = lookup.keys([*rewritten, *rewritten.values()], profile)
    for line, molecule, _, guesses in entries:
        for slot, guess in enumerate(guesses, start=1):
            if guess in rewritten and key[guess] != key[rewritten[guess]]:
                message = f"its key is {key[guess]} as written, but {key[rewritten[guess]]} in canonical form"
                remedy = f"if a slot is free, also submit {rewritten[guess]}"
                yield finding("unstable-key", message, remedy, line, molecule, slot, guess)
