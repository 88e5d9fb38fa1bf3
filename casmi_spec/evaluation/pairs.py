"""Is the difference between two entries real, and for whom?"""

from collections.abc import Mapping
from itertools import combinations
from math import ceil, comb, floor, log2
from statistics import NormalDist

import numpy as np
from pydantic import Field

from casmi_spec.core.defaults import ALPHA, NULL_DRAWS
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Interval, Record
from casmi_spec.stats.classes import CLASSES, Blend, class_mixes
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.resampling import holm
from casmi_spec.stats.sample import Sample

_POWER = 0.8


class ClassDifference(Record):
    n: int
    delta: float
    ci: Interval
    harmed: bool = Field(description="The whole interval is below 0, and the test agrees.")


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
    detectable: float | None = Field(
        description="The smallest true difference that this test would find 4 times in 5. Null if the true "
        "structures are too few to show any."
    )
    by_class: ByClass | None
    verdict: str


def require_enough_permutations(permutations: int, n_entries: int) -> None:
    n_pairs = comb(n_entries, 2)
    if n_pairs / (permutations + 1) >= ALPHA:
        raise InputError(
            f"with {permutations:,} permutations no difference among {n_entries} entries could be significant, "
            f"however large; give at least {ceil(n_pairs / ALPHA):,} (--permutations)"
        )


def structures_needed(n_pairs: int) -> int:
    """With fewer true structures, chance explains even an entry that wins on every one."""
    return floor(log2(n_pairs / ALPHA)) + 2


def compare_pairs(scores: Mapping[str, Measure], sample: Sample, permutations: int, seed: int) -> list[Pair]:
    require_enough_permutations(permutations, len(scores))
    names = list(combinations(scores, 2))
    differences = [scores[later] - scores[earlier] for earlier, later in names]
    raw, cis = sample.p_values(differences, permutations, seed), sample.intervals(differences, seed)
    z = NormalDist().inv_cdf(1 - ALPHA / len(names) / 2) + NormalDist().inv_cdf(_POWER)
    can_tell = sample.n_structures >= structures_needed(len(names))
    pairs = []
    for (earlier, later), own, ci, p, uncorrected in zip(
        names, differences, cis, holm(raw), raw, strict=True
    ):
        pair = Pair(
            earlier=earlier,
            later=later,
            delta=sample.mean(own),
            ci=ci,
            p=p,
            p_uncorrected=uncorrected,
            significant=bool(can_tell and p < ALPHA),
            wins=np.count_nonzero(own.values > 0),
            ties=np.count_nonzero(own.values == 0),
            losses=np.count_nonzero(own.values < 0),
            detectable=z * sample.standard_error(own) if can_tell else None,
            by_class=None if sample.classes is None else _by_class(own, sample, seed),
            verdict="",
        )
        pairs.append(pair.model_copy(update={"verdict": _verdict(pair)}))
    return pairs


def _in_class(differences: Measure, sample: Sample, seed: int) -> ClassDifference:
    ci = sample.interval(differences, seed)
    harmed = ci[1] < 0 and sample.p_values([differences], NULL_DRAWS, seed)[0] < ALPHA
    return ClassDifference(n=len(sample), delta=sample.mean(differences), ci=ci, harmed=bool(harmed))


def _by_class(differences: Measure, sample: Sample, seed: int) -> ByClass:
    measured = {
        label: _in_class(differences.take(own), sample.part(own), seed)
        for label in CLASSES
        if (own := np.asarray(sample.classes == label)).any()
    }
    deltas, shares = np.array([each.delta for each in measured.values()]), sample.shares
    changes, wins = {}, None
    if len(measured) == len(CLASSES):
        wins = float((class_mixes() @ deltas > 0).mean())
        for index, label in enumerate(CLASSES):
            others = np.delete(shares, index) @ np.delete(deltas, index) / max(1 - shares[index], 1e-12)
            if others * deltas[index] < 0:
                changes[label] = float(others / (others - deltas[index]))
    return ByClass(
        classes=measured,
        blend=sample.blend(differences, seed),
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
    elif pair.detectable is None:
        sentences = [f"There are too few different molecules to tell {pair.later} from {pair.earlier}."]
    else:
        sentences = [
            f"{pair.later} and {pair.earlier} cannot be told apart (p = {pair.p:.2g}); "
            f"this holdout could show a difference of about {pair.detectable:.3f}."
        ]
    if by_class := pair.by_class:
        harmed = (name for name, own in by_class.classes.items() if own.harmed)
        sentences += [f"On the molecules of class {name}, {pair.later} scores lower." for name in harmed]
        sentences += [
            f"Class {name} has no molecule here, so nothing is known of the difference there."
            for name in by_class.blend.unmeasured
        ]
    return " ".join(sentences)
