"""The fast scorer: keys only the guesses whose skeleton is an answer's."""

from collections.abc import Collection, Sequence

from casmi_spec.chem import lookup
from casmi_spec.core.profiles import MetricProfile


def first_hits(
    lists: Sequence[Sequence[str]],
    answers: Sequence[Collection[str]],
    accepted: Sequence[Collection[str]],
    profile: MetricProfile,
) -> list[int]:
    """For each list, the rank of its first guess with an `accepted` key; 0 if there is none."""
    lists = [guesses[: profile.cutoff] for guesses in lists]
    skeleton = lookup.skeletons(text for texts in (*lists, *answers) for text in texts)
    suspects = {}
    for index, guesses in enumerate(lists):
        wanted = {skeleton[answer] for answer in answers[index]} - {""}
        suspects[index] = [
            (rank, guess) for rank, guess in enumerate(guesses, 1) if skeleton[guess] in wanted
        ]
    ranks = [0] * len(lists)
    # The first suspect is nearly always the hit, so later ones wait for a round that few lists reach.
    for batch in (slice(0, 1), slice(1, 2), slice(2, None)):
        key = lookup.keys((guess for row in suspects.values() for _, guess in row[batch]), profile)
        for index, row in list(suspects.items()):
            ranks[index] = next((rank for rank, guess in row[batch] if key[guess] in accepted[index]), 0)
            if ranks[index]:
                del suspects[index]
    return ranks
