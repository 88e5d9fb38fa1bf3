"""Do the probabilities mean what they say?"""

from itertools import pairwise

import numpy as np
from pydantic import Field

from casmi_spec.core.results import Record
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.metric.terms import exact_mean, reciprocal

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
    brier: float = Field(description="Of slot 1's probability of being right.")
    brier_no_skill: float = Field(description="The same for always predicting the observed hit@1.")
    expected_c: float = Field(description="The mean P(truth in pool).")
    brier_in_pool: float
    reliability: list[ReliabilityBin] = Field(description="Over the guesses in all slots.")


def calibration_of(scored: Scored) -> Calibration | None:
    guesses, outcome = scored.guesses, scored.outcome
    chance, expected = guesses.probability, guesses.expected_score
    if chance is None or expected is None or guesses.in_pool is None:
        return None
    right = guesses.slot == outcome.rank[guesses.molecule]
    leader = guesses.leader_probability
    first = (outcome.rank == 1) * 1.0
    place = np.digitize(chance, _EDGES[1:-1])
    return Calibration(
        expected_mrr=exact_mean(expected),
        realised_mrr=exact_mean(reciprocal(outcome.rank)),
        brier=exact_mean((leader - first) ** 2),
        brier_no_skill=float(first.var()),
        expected_c=exact_mean(guesses.in_pool),
        brier_in_pool=exact_mean((guesses.in_pool - outcome.in_pool) ** 2),
        reliability=[
            ReliabilityBin(
                low=low, high=high, n=own.sum(), predicted=chance[own].mean(), observed=right[own].mean()
            )
            for number, (low, high) in enumerate(pairwise(_EDGES))
            if (own := place == number).any()
        ],
    )
