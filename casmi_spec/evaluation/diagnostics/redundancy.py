"""How many independent opinions do the channels really give?"""

from itertools import combinations

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats, ratio
from casmi_spec.core.results import Record
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject

# Easy and hard molecules make any two engines' results agree; only near-copies also agree on the decoys.
_NEAR_COPY = 0.7
_PAIRS_NAMED = 5


class ChannelPair(Record):
    channels: tuple[str, str]
    error_correlation: float | None = Field(description="Of their reciprocal ranks, over molecules.")
    score_correlation: float | None = Field(
        description="Of their z-scores, over the wrong candidates of both."
    )
    near_copy: bool


class Redundancy(Diagnostic):
    channels: list[str]
    pairs: list[ChannelPair] = Field(description="The most alike first.")
    mean_correlation: float
    effective_channels: float = Field(
        description="n / (1 + (n - 1) x the mean error correlation), at most n."
    )


def _correlations(values: Floats, weight: Floats) -> Floats:
    """[row, row]: over the columns in which both rows have a value; NaN where either does not vary there."""
    known, filled = ~np.isnan(values) * weight, np.nan_to_num(values)
    count = known @ ~np.isnan(values).T
    mean = ratio(filled @ known.T, count)
    variance = ratio(filled**2 @ known.T, count) - mean**2
    covariance = ratio((filled * weight) @ filled.T, count) - mean * mean.T
    variance[variance < 1e-12] = 0
    return np.clip(ratio(covariance, np.sqrt(variance * variance.T), np.nan), -1, 1).round(9)


def redundancy(subject: Subject) -> Redundancy:
    search = subject.training.search
    names, wrong = list(subject.alone), ~subject.training.hit
    errors_of = np.array([own.expected for own in subject.alone.values()])
    z = np.array([each.dense(each.z, search.pool.n_candidates, np.nan)[wrong] for each in search.channels])
    by_errors = _correlations(errors_of, subject.sample.weight)
    by_scores = _correlations(z, subject.sample.weight[search.pool.molecule[wrong]])
    pairs = []
    for first, second in combinations(range(len(names)), 2):
        errors, scores = (
            None if np.isnan(each[first, second]) else each[first, second] for each in (by_errors, by_scores)
        )
        near_copy = min(errors or 0, scores or 0) >= _NEAR_COPY
        pairs.append(
            ChannelPair(
                channels=(names[first], names[second]),
                error_correlation=errors,
                score_correlation=scores,
                near_copy=near_copy,
            )
        )
    mean = float(
        np.mean([pair.error_correlation for pair in pairs if pair.error_correlation is not None] or [0])
    )
    effective = len(z) / (1 + (len(z) - 1) * max(mean, 0))
    alike = [" and ".join(pair.channels) for pair in pairs if pair.near_copy]
    more = f"; and {len(alike) - _PAIRS_NAMED:,} more pairs" if len(alike) > _PAIRS_NAMED else ""
    named = "; ".join(alike[:_PAIRS_NAMED])
    copies = f" These are near-copies, so their agreement proves little: {named}{more}." if alike else ""
    return Redundancy(
        channels=names,
        pairs=sorted(pairs, key=lambda pair: -(pair.error_correlation or 0)),
        mean_correlation=mean,
        effective_channels=effective,
        concern=bool(copies),
        verdict=f"The {len(z)} channels are worth {effective:.1f} independent ones.{copies}"
        if len(z) > 1
        else "There is only one channel.",
    )
