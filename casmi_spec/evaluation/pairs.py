"""Is the difference between two entries real, and for whom?"""

from collections.abc import Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Array, Floats, Ints
from casmi_spec.core.defaults import ALPHA
from casmi_spec.core.results import Interval, Record
from casmi_spec.metric.terms import exact_mean
from casmi_spec.stats.classes import CLASSES, Blend, blend, class_shares
from casmi_spec.stats.resampling import (
    holm,
    interval,
    intervals,
    sign_flip_means,
    standard_error,
    tail_probability,
)

_POWER = 0.8
_MIX_STEPS = 100


class ClassDifference(Record):
    n: int
    delta: float
    ci: Interval
    harmed: bool = Field(description="The whole interval is below 0.")


class ByClass(Record):
    classes: dict[str, ClassDifference] = Field(description="Only those with molecules.")
    blend: Blend
    later_wins_share_of_mixes: float | None = Field(description="Of all possible class mixes.")
    winner_changes_at: dict[str, float] = Field(
        description="For a class, its share at which the winner changes, the other two keeping their proportion."
    )


class Pair(Record):
    earlier: str
    later: str
    delta: float = Field(description="Later minus earlier.")
    ci: Interval = Field(description="95%, by resampling true structures.")
    p: float = Field(description="Two-sided, by permutation, with Holm's correction for all pairs.")
    p_uncorrected: float
    significant: bool
    wins: int
    ties: int
    losses: int
    detectable: float = Field(
        description="The smallest true difference that this test would find 4 times in 5."
    )
    by_class: ByClass | None
    verdict: str


def class_mixes() -> Floats:
    """[mix, class]: an even grid over all mixes of three classes."""
    first, second = np.triu_indices(_MIX_STEPS + 1)
    mixes: Floats = (np.column_stack([first, second - first, _MIX_STEPS - second]) + 1 / 3) / (_MIX_STEPS + 1)
    return mixes


def compare_pairs(
    scores: dict[str, Floats],
    group: Ints,
    classes: Array | None,
    prior: Sequence[float],
    permutations: int,
    seed: int,
) -> list[Pair]:
    names = list(combinations(scores, 2))
    differences = np.column_stack([scores[later] - scores[earlier] for earlier, later in names])
    null = np.abs(sign_flip_means(differences, group, permutations, seed))
    raw = np.array(
        [tail_probability(draws, abs(own.mean())) for draws, own in zip(null.T, differences.T, strict=True)]
    )
    z = NormalDist().inv_cdf(1 - ALPHA / len(names) / 2) + NormalDist().inv_cdf(_POWER)
    cis = intervals(list(differences.T), group, seed)
    pairs = []
    for (earlier, later), own, ci, p, uncorrected in zip(
        names, differences.T, cis, holm(raw), raw, strict=True
    ):
        pair = Pair(
            earlier=earlier,
            later=later,
            delta=exact_mean(own),
            ci=ci,
            p=p,
            p_uncorrected=uncorrected,
            significant=bool(p < ALPHA),
            wins=np.count_nonzero(own > 0),
            ties=np.count_nonzero(own == 0),
            losses=np.count_nonzero(own < 0),
            detectable=z * standard_error(own, group),
            by_class=None if classes is None else _by_class(own, group, classes, prior, seed),
            verdict="",
        )
        pairs.append(pair.model_copy(update={"verdict": _verdict(pair)}))
    return pairs


def _by_class(differences: Floats, group: Ints, classes: Array, prior: Sequence[float], seed: int) -> ByClass:
    measured = {}
    for label in CLASSES:
        if (own := classes == label).any():
            ci = interval(differences[own], group[own], seed)
            measured[label] = ClassDifference(
                n=own.sum(), delta=exact_mean(differences[own]), ci=ci, harmed=ci[1] < 0
            )
    deltas, shares = np.array([each.delta for each in measured.values()]), class_shares(prior)
    changes, wins = {}, None
    if len(measured) == len(CLASSES):
        wins = float((class_mixes() @ deltas > 0).mean())
        for index, label in enumerate(CLASSES):
            others = np.delete(shares, index) @ np.delete(deltas, index) / max(1 - shares[index], 1e-12)
            if others * deltas[index] < 0:
                changes[label] = float(others / (others - deltas[index]))
    return ByClass(
        classes=measured,
        blend=blend(differences, classes, group, prior, seed),
        later_wins_share_of_mixes=wins,
        winner_changes_at=changes,
    )


def _verdict(pair: Pair) -> str:
    if not pair.wins + pair.losses:
        return f"{pair.later} and {pair.earlier} score the same on every molecule."
    if pair.significant:
        sentences = [
            f"{pair.later} is {'better' if pair.delta > 0 else 'worse'} than {pair.earlier} (p = {pair.p:.2g})."
        ]
    else:
        sentences = [
            f"{pair.later} and {pair.earlier} cannot be told apart (p = {pair.p:.2g}); "
            f"this holdout could show a difference of about {pair.detectable:.3f}."
        ]
    if by_class := pair.by_class:
        sentences += [
            f"{pair.later} harms class {name}." for name, own in by_class.classes.items() if own.harmed
        ]
        sentences += [
            f"Class {name} has no molecule here, so nothing is known of the difference there."
            for name in by_class.blend.unmeasured
        ]
    return " ".join(sentences)
