"""The random draws behind intervals and tests. `Sample` gives them one total for each true structure."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Interval

_BOOTSTRAP_DRAWS = 2000
_LEAST_DRAWS_IN_A_TAIL = 10
_CELLS_A_BLOCK = 2**16


def generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"the seed is {seed}; give a whole number from 0")
    return np.random.default_rng(seed)


def blocks(draws: int, width: int) -> Iterator[int]:
    """Numbers of draws that add up to `draws`, each small enough to hold in memory at `width` cells."""
    step = max(1, _CELLS_A_BLOCK // max(width, 1))
    return (min(step, draws - start) for start in range(0, draws, step))


def _draw_counts(groups: int, seed: int, total: int) -> Iterator[Floats]:
    """Blocks of [draw, group]: how often each group is picked."""
    rng = generator(seed)
    for draws in blocks(total, groups):
        picks = rng.integers(groups, size=(draws, groups), dtype=np.int32)
        picks += np.arange(0, picks.size, groups, dtype=np.int32)[:, None]
        yield np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)


def bootstrap_sums(totals: Sequence[Floats], seed: int, level: float) -> Floats:
    """[series, draw]: the sums of groups' totals, when the groups are drawn again with replacement."""
    draws = max(_BOOTSTRAP_DRAWS, round(2 * _LEAST_DRAWS_IN_A_TAIL / (1 - level)))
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


def small_sample_factor(count: float, level: float) -> float:
    """How much wider Student's interval is than a resampled one. A series stands in for SciPy, which loads slowly."""
    z, freedom = NormalDist().inv_cdf((1 + level) / 2), max(count - 1, 1)
    student = 1 + (z**2 + 1) / (4 * freedom) + (5 * z**4 + 16 * z**2 + 3) / (96 * freedom**2)
    return student * math.sqrt(1 + 1 / freedom)


def tail_probability(null: Floats, observed: float) -> float:
    """The permutation p-value, which counts the observation itself as a draw and so is never 0."""
    return float((np.count_nonzero(null >= observed - 1e-12) + 1) / (len(null) + 1))


def holm(p_values: Floats) -> Floats:
    """P-values corrected for their number, holding the chance of any false positive."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1.0)
