"""Finding a posterior's coefficients: afresh, or from an earlier fit on the same molecules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.stages.ranking.logit import Choices, Optimum, most_probable
from casmi_spec.stages.ranking.posterior.evidence import Evidence
from casmi_spec.stages.ranking.refit import Refit
from casmi_spec.stages.search import Search
from casmi_spec.stages.training import Training

# Each holds a whole matrix of features.
_MOST_PRECEDENTS = 3

Features = Sequence[tuple[Evidence, str]]


@dataclass(frozen=True)
class _Precedent:
    sources: list[object]
    inside: Floats
    rows: Bools
    optimum: Optimum


def best_coefficients(
    training: Training, features: Features, choices: Choices, mean: Floats, covariance: Floats
) -> Floats:
    """`choices` has all that the logit needs but its candidates' features."""
    rows, sources = training.search.admitted, [each.source(term) for each, term in features]
    layout = len(mean), *((each.name, term) for each, term in features)
    earlier: _Precedent | None = training.precedents.get(layout)
    if training.refits and earlier and earlier.rows[rows].all():
        changed = np.array(
            [new is None or new is not old for new, old in zip(sources, earlier.sources, strict=True)]
        )
        inside = _matrix(list(compress(features, changed)), Evidence.over_pool, training.search)
        refit = Refit(replace(choices, inside=inside), changed, earlier.inside, rows[earlier.rows])
        if (coefficients := refit.most_probable(mean, covariance, earlier.optimum)) is not None:
            return coefficients
    inside = _matrix(features, Evidence.feature, training.search)
    optimum = most_probable(replace(choices, inside=inside), mean, covariance)
    if len(training.precedents) < _MOST_PRECEDENTS:
        training.precedents.setdefault(layout, _Precedent(sources, inside, rows, optimum))
    return optimum.coefficients


def _matrix(features: Features, values: Callable[[Evidence, str, Search], Floats], search: Search) -> Floats:
    inside = np.empty((len(features), search.size.sum()), dtype=np.float32)
    for row, (each, term) in zip(inside, features, strict=True):
        row[:] = values(each, term, search)[search.admitted]
    return inside
