"""The fast scorer: keys only the guesses whose skeleton is an answer's."""

from collections.abc import Collection, Sequence

import numpy as np

from casmi_spec.chem.matcher import Grouped, first_with_key
from casmi_spec.core.arrays import positions
from casmi_spec.core.profiles import MetricProfile


def first_hits(
    lists: Sequence[Sequence[str]],
    answers: Sequence[Collection[str]],
    accepted: Sequence[Collection[str]],
    profile: MetricProfile,
) -> list[int]:
    """For each list, the rank of its first guess with an `accepted` key; 0 if there is none."""
    lists = [guesses[: profile.cutoff] for guesses in lists]
    guesses = Grouped.of_lists(lists)
    hits = first_with_key(guesses, Grouped.of_lists(answers), accepted, profile)
    ranks = np.zeros(len(lists), dtype=int)
    ranks[guesses.group[hits]] = positions(guesses.group)[hits]
    return list(ranks.tolist())
