"""How near each of a list's first guesses comes to an answer, as arrays of [molecule, slot]."""

from collections.abc import Sequence

import numpy as np

from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Floats, Ints
from casmi_spec.core.profiles import DeNovo

Lists = Sequence[Sequence[str]]


def _readable_pairs(
    lists: Lists, answers: Lists, measures: DeNovo
) -> tuple[tuple[Ints, Ints], list[tuple[str, str]], Floats]:
    """The molecule and slot, the two strings and the similarity of each readable guess with each answer."""
    pairs = [
        (row, slot, (guess, answer))
        for row, guesses in enumerate(lists)
        for slot, guess in enumerate(guesses[: max(measures.top_k)])
        if guess
        for answer in answers[row]
    ]
    arguments = measures.morgan_radius, measures.morgan_bits
    task = Task("similarities", "casmi_spec.chem.tanimoto:tanimoto_of", 4e-4, arguments)
    similarity = compute(task, (";".join(pair) for *_, pair in pairs))
    pairs = [each for each in pairs if similarity[";".join(each[2])]]
    rows, slots = np.array([each[:2] for each in pairs], dtype=int).reshape(-1, 2).T
    texts = [pair for *_, pair in pairs]
    return (rows, slots), texts, np.array([float(similarity[";".join(pair)]) for pair in texts])


def slot_similarities(lists: Lists, answers: Lists, measures: DeNovo) -> Floats:
    """Tanimoto similarity to the nearest answer; 0 for an empty slot or an unreadable guess."""
    where, _, values = _readable_pairs(lists, answers, measures)
    similarity = np.zeros((len(lists), max(measures.top_k)))
    np.maximum.at(similarity, where, values)
    return similarity


def slot_distances(lists: Lists, answers: Lists, measures: DeNovo) -> tuple[Floats, Ints]:
    """MCES distance to the nearest answer, and the number of pairs that timed out.

    An empty slot or an unreadable guess gets the profile's distance for no guess.
    """
    # It loads RDKit's chemistry, which a warm score does without.
    from casmi_spec.chem import mces

    where, pairs, _ = _readable_pairs(lists, answers, measures)
    values = np.array(mces.distances(pairs, measures.mces_threshold, always_stronger_bound=True))
    distance = np.full((len(lists), max(measures.top_k)), np.inf)
    # The solver runs only on pairs whose bound is within the threshold, and never answers more than that.
    np.minimum.at(distance, where, np.nan_to_num(values, nan=measures.mces_threshold))
    timed_out = np.zeros(distance.shape, dtype=int)
    np.add.at(timed_out, where, np.isnan(values))
    return np.nan_to_num(distance, posinf=measures.mces_without_guess), timed_out
