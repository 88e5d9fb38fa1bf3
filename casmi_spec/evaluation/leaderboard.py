"""What a few leaderboard scores can and cannot say."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Array, Floats
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.results import Interval, Record
from casmi_spec.evaluation.pairs import class_mixes
from casmi_spec.stats.classes import CLASSES, class_shares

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
    scores: Mapping[str, Floats],
    classes: Array | None,
    prior: Sequence[float],
    size: int,
    tried: int | None,
) -> Leaderboard:
    names, observed = list(board), np.array(list(board.values()))
    holdout = np.array([scores[name] for name in names])
    by_class = classes is not None and set(CLASSES) <= set(classes)
    strata = [holdout[:, classes == label] for label in CLASSES] if by_class else [holdout]
    shares = class_shares(prior) if by_class else np.ones(1)
    means = np.array([stratum.mean(axis=1) for stratum in strata])
    forecast = shares @ means
    between = (means - forecast).T * shares @ (means - forecast)
    noise = between / size + _ROUNDING**2 * np.eye(len(names))
    for share, stratum in zip(shares, strata, strict=True):
        noise += np.atleast_2d(np.cov(stratum, ddof=0)) * (share / size + share**2 / stratum.shape[1])
    error = np.sqrt(np.diag(noise + between / (_PRIOR_CONCENTRATION + 1)))
    gross = observed < forecast - _GROSS_STANDARD_ERRORS * error

    tried = max(tried or 0, len(names))
    luck, best = _luck(holdout, size, tried), names[int(observed.argmax())]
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


def _luck(holdout: Floats, size: int, tried: int) -> float:
    """Entries share most of their noise; only what differs between them can be selected on."""
    variances = [(first - second).var() / 2 for first, second in combinations(holdout, 2)] or [holdout.var()]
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
