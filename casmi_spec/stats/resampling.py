"""Folds, bootstrap intervals and permutation tests. The unit is the true structure, not the molecule id."""

from collections.abc import Iterator, Sequence

import numpy as np

from casmi_spec.core.arrays import Floats, Ints, group_sum
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Interval
from casmi_spec.stats.folds import grouped_folds as grouped_folds

BOOTSTRAP_DRAWS = 2000
_LEAST_DRAWS_IN_A_TAIL = 10
_CELLS_A_BLOCK = 2**16


def generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"the seed is {seed}; give a whole number from 0")
    return np.random.default_rng(seed)


def _group_totals(values: Floats, group: Ints) -> Floats:
    return group_sum(np.unique(group, return_inverse=True)[1], values, 0)


def blocks(draws: int, width: int) -> Iterator[int]:
    """Numbers of draws that add up to `draws`, each small enough to hold in memory at `width` cells."""
    step = max(1, _CELLS_A_BLOCK // max(width, 1))
    return (min(step, draws - start) for start in range(0, draws, step))


def _draw_counts(groups: int, seed: int, total: int = BOOTSTRAP_DRAWS) -> Iterator[Floats]:
    """Blocks of [draw, group]: how often each group is picked."""
    rng = generator(seed)
    for draws in blocks(total, groups):
        picks = rng.integers(groups, size=(draws, groups), dtype=np.int32)
        picks += np.arange(0, picks.size, groups, dtype=np.int32)[:, None]
        yield np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)


def bootstrap_means(series: Sequence[Floats], group: Ints, seed: int, weight: Floats | None = None) -> Floats:
    """[series, draw]: means of resampled groups. One seed draws the same groups for any values."""
    weight = np.ones(len(group)) if weight is None else weight
    totals = [_group_totals(values * weight, group) for values in (np.ones(len(group)), *series)]
    # einsum adds in one fixed order, which BLAS does not promise.
    sums = np.hstack(
        [[np.einsum("dg,g", counts, own) for own in totals] for counts in _draw_counts(len(totals[0]), seed)]
    )
    means: Floats = sums[1:] / sums[0]
    return means


def bootstrap_sums(totals: Sequence[Floats], seed: int, level: float) -> Floats:
    """[series, draw]: the sums of groups' totals, when the groups are drawn again with replacement."""
    draws = max(BOOTSTRAP_DRAWS, round(2 * _LEAST_DRAWS_IN_A_TAIL / (1 - level)))
    counts = _draw_counts(len(totals[0]), seed, draws)
    # einsum adds in one fixed order, which BLAS does not promise.
    return np.hstack([[np.einsum("dg,g", block, own) for own in totals] for block in counts])


def sign_flip_sums(totals: Sequence[Floats], draws: int, seed: int) -> Floats:
    """[series, draw]: the sums of groups' totals, when each group's sign is a coin toss."""
    rng, columns = generator(seed), np.column_stack(totals)
    shapes = ((count, len(columns)) for count in blocks(draws, len(columns)))
    return np.concatenate([(rng.integers(2, size=n, dtype=np.int8) * 2.0 - 1) @ columns for n in shapes]).T


def central_interval(draws: Floats, level: float = 0.95) -> Interval:
    ordered, tail = np.sort(draws), round(len(draws) * (1 - level) / 2)
    return float(ordered[tail]), float(ordered[-1 - tail])


def intervals(
    series: Sequence[Floats], group: Ints, seed: int, weight: Floats | None = None
) -> list[Interval]:
    return [central_interval(draws) for draws in bootstrap_means(series, group, seed, weight)]


def interval(values: Floats, group: Ints, seed: int, weight: Floats | None = None) -> Interval:
    return intervals([values], group, seed, weight)[0]


def standard_error(values: Floats, group: Ints) -> float:
    """Of the mean, with the molecules of a group counted as one unit."""
    totals = _group_totals(values - values.mean(), group)
    units = len(totals)
    return float(np.sqrt((totals**2).sum() * units / max(units - 1, 1)) / len(values))


def sign_flip_means(differences: Floats, group: Ints, draws: int, seed: int) -> Floats:
    """[draw, column]: mean paired differences if each group's sign were a coin toss."""
    totals = np.column_stack([_group_totals(column, group) for column in differences.T])
    rng = generator(seed)
    signs = (
        rng.integers(2, size=(n, len(totals)), dtype=np.int8) * 2.0 - 1 for n in blocks(draws, len(totals))
    )
    means: Floats = np.concatenate([block @ totals for block in signs]) / len(differences)
    return means


def tail_probability(null: Floats, observed: float) -> float:
    """The permutation p-value, which counts the observation itself as a draw and so is never 0."""
    return float((np.count_nonzero(null >= observed - 1e-12) + 1) / (len(null) + 1))


def holm(p_values: Floats) -> Floats:
    """P-values corrected for their number, holding the chance of any false positive."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1.0)
