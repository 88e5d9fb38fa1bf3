"""What a slot costs: break-even and placement thresholds from a base list's hit rates."""

import numpy as np

from casmi_spec.core.arrays import Floats, Ints


def displacement_cost(hit_rates: Floats) -> Floats:
    """D(s): the MRR lost by moving slots s and later down by one, the last falling off the list.

    Slots run along the last axis, so many lists can be given at once.
    """
    worth = 1 / np.arange(1, hit_rates.shape[-1] + 1)
    step = worth - np.append(worth[1:], 0.0)
    return np.cumsum((hit_rates * step)[..., ::-1], axis=-1)[..., ::-1]


def break_even(hit_rates: Floats) -> Floats:
    """The probability above which a candidate at each slot beats leaving it out."""
    return np.arange(1, hit_rates.shape[-1] + 1) * displacement_cost(hit_rates)


def placement(hit_rates: Floats) -> Floats:
    """The hit rates fitted as non-increasing. A candidate belongs at the first slot whose value it beats."""
    from scipy.optimize import isotonic_regression

    return isotonic_regression(hit_rates.astype(np.float64), increasing=False).x


def hit_rates_of(ranks: Ints, weight: Floats, cutoff: int) -> Floats:
    """h(k) for k from 1, measured from each molecule's rank (0 for a miss)."""
    rates: Floats = np.bincount(ranks, weight, minlength=cutoff + 1)[1:] / weight.sum()
    return rates
