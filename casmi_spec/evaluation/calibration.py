"""Do the probabilities mean what they say?"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.core.results import Record
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.stats.sample import Sample

_EDGES = (0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1)


class ReliabilityBin(Record):
    low: float
    high: float
    n: int
    predicted: float
    observed: float


class Calibration(Record):
    expected_mrr: float = Field(description="The mean over molecules of the sum of probability / slot.")
    realised_mrr: float
    brier: float = Field(description="The mean squared error of slot 1's probability of being right.")
    brier_no_skill: float = Field(description="The same for always predicting the observed hit@1.")
    expected_c: float = Field(description="The mean P(truth in pool).")
    brier_in_pool: float
    reliability: list[ReliabilityBin] = Field(description="Over the guesses in all slots.")


def calibration_of(scored: Scored, sample: Sample) -> Calibration | None:
    guesses, outcome = scored.guesses, scored.outcome
    chance, expected = guesses.probability, guesses.expected_score
    if chance is None or expected is None or guesses.in_pool is None:
        return None
    right = guesses.slot == outcome.rank[guesses.molecule]
    first = outcome.rank == 1
    top_1 = sample.mean(first)
    return Calibration(
        expected_mrr=sample.mean(expected),
        realised_mrr=sample.mean(scored.measure),
        brier=sample.mean((guesses.leader_probability - first) ** 2),
        brier_no_skill=top_1 * (1 - top_1),
        expected_c=sample.mean(guesses.in_pool),
        brier_in_pool=sample.mean((guesses.in_pool - outcome.in_pool) ** 2),
        reliability=list(reliability(chance, right, sample.weight[guesses.molecule], _EDGES)),
    )


def reliability(
    chance: Floats, right: Bools, weight: Floats, edges: Sequence[float]
) -> Iterator[ReliabilityBin]:
    place = np.digitize(chance, edges[1:-1])
    for number, (low, high) in enumerate(pairwise(edges)):
        if (own := (place == number) & (weight > 0)).any():
            predicted, observed = np.average([chance[own], right[own]], axis=1, weights=weight[own])
            yield ReliabilityBin(low=low, high=high, n=own.sum(), predicted=predicted, observed=observed)
