"""What a few leaderboard scores can and cannot say."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.results import Interval, Record
from casmi_spec.stats.classes import CLASSES, class_mixes
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.sample import Sample

_GROSS_STANDARD_ERRORS = 3
# The class prior is a guess, worth about this many molecules.
_PRIOR_CONCENTRATION = 10
# Leaderboards round their scores; this also keeps the covariance of identical entries invertible.
_ROUNDING = 1e-3


class Standing(Record):
    score: float
    forecast: float = Field(
        description="From the holdout; under the class prior if all classes are measured."
    )
    standard_error: float
    gross_failure: bool = Field(description="More than three standard errors below the forecast.")


class ClassShare(Record):
    prior: float
    updated: float
    ci: Interval


class Leaderboard(Record):
    standings: dict[str, Standing]
    best: str
    tried: int
    luck: float = Field(description="How far the best of so many equally good entries would lead their mean.")
    class_shares: dict[str, ClassShare] | None = Field(description="Null unless all classes are measured.")
    verdict: str


def check_board(board: Mapping[str, float], names: Sequence[str]) -> None:
    for name, score in board.items():
        if name not in names:
            raise InputError(
                f"the leaderboard names {name!r}, which is not compared; {suggestion(name, names)}"
            )
        if not 0 <= score <= 1:
            raise InputError(f"the leaderboard score of {name} is {score}; give an MRR, from 0 to 1")


def read_leaderboard(
    board: Mapping[str, float],
    scores: Mapping[str, Measure],
    sample: Sample,
    size: int,
    tried: int | None,
) -> Leaderboard:
    names, observed = list(board), np.array(list(board.values()))
    holdout = np.array([scores[name].values for name in names])
    by_class = sample.classes is not None and set(CLASSES) <= set(sample.classes)
    strata = [np.asarray(sample.classes == label) for label in CLASSES] if by_class else [sample.weight > 0]
    shares, weighed = (sample.shares, sample.blended) if by_class else (np.ones(1), sample)
    means = np.array([[sample.part(own).mean(values[own]) for values in holdout] for own in strata])
    forecast = shares @ means
    between = (means - forecast).T * shares @ (means - forecast)
    # The leaderboard's own molecules vary within and between classes, and the holdout's within them.
    within = holdout - means.T @ np.array(strata)
    totals = np.array(
        [
            weighed.totals(own) * weighed.widening(scores[name])
            for name, own in zip(names, within, strict=True)
        ]
    )
    total_weight = weighed.weight.sum()
    on_the_board = between + (within * weighed.weight) @ within.T / total_weight
    noise = on_the_board / size + totals @ totals.T / total_weight**2 + _ROUNDING**2 * np.eye(len(names))
    error = np.sqrt(np.diag(noise + between / (_PRIOR_CONCENTRATION + 1)))
    # A few molecules understate their own spread, which their interval allows for.
    lowest = [low for low, _ in weighed.intervals([scores[name] for name in names], seed=0)]
    gross = observed < np.minimum(forecast - _GROSS_STANDARD_ERRORS * error, lowest)

    tried = max(tried or 0, len(names))
    luck, best = _luck(on_the_board, size, tried), names[int(observed.argmax())]
    failed = [name for name, is_gross in zip(names, gross, strict=True) if is_gross]
    sentences = [f"Of {best}'s {board[best]:.3f}, picking the best of {tried} explains about {luck:.3f}."]
    if failed:
        cause = (
            "the holdout is easier than the test"
            if gross.all() and len(names) > 1
            else "look for a bug or a leak"
        )
        sentences.append(f"Far below the holdout's forecast: {', '.join(failed)}; {cause}.")
    sound = np.flatnonzero(~gross)
    return Leaderboard(
        standings={
            name: Standing(
                score=observed[at],
                forecast=forecast[at],
                standard_error=error[at],
                gross_failure=bool(gross[at]),
            )
            for at, name in enumerate(names)
        },
        best=best,
        tried=tried,
        luck=luck,
        class_shares=_updated(shares, means[:, sound], observed[sound], noise[np.ix_(sound, sound)])
        if by_class
        else None,
        verdict=" ".join(sentences),
    )


def _luck(covariance: Floats, size: int, tried: int) -> float:
    """Entries share most of their noise; only what differs between them can be selected on."""
    variances = [
        max(covariance[a, a] / 2 + covariance[b, b] / 2 - covariance[a, b], 0)
        for a, b in combinations(range(len(covariance)), 2)
    ] or [covariance[0, 0]]
    # Blom's approximation to the mean of the largest of `tried` standard normal values.
    return float(np.sqrt(np.mean(variances) / size)) * NormalDist().inv_cdf((tried - 0.375) / (tried + 0.25))


def _updated(shares: Floats, means: Floats, observed: Floats, noise: Floats) -> dict[str, ClassShare]:
    """A Dirichlet prior times a normal likelihood, on a grid of mixes."""
    mixes = class_mixes()
    residual = observed - mixes @ means
    log_weight = (
        np.log(mixes) @ (shares * _PRIOR_CONCENTRATION - 1)
        - (residual @ np.linalg.inv(noise) * residual).sum(axis=1) / 2
    )
    weight = np.exp(log_weight - log_weight.max())
    weight /= weight.sum()
    updated = {}
    for label, share, values in zip(CLASSES, shares, mixes.T, strict=True):
        order = np.argsort(values, kind="stable")
        low, high = values[order][np.searchsorted(np.cumsum(weight[order]), [0.025, 0.975])]
        updated[label] = ClassShare(prior=share, updated=weight @ values, ci=(low, high))
    return updated
