"""Drift from a model of format version 1, which has no record of its inputs beyond what its ranking learned."""

import math

import numpy as np

from casmi_spec.core.arrays import Floats, group_reduce
from casmi_spec.policy.drift import DISTANCE_THAT_MATTERS, OTHER_SCALE, STANDARD_ERRORS, Drift, only_top_hits
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search

# What a fit stored for a channel that never listed two scores for a molecule.
_NO_MARGIN = 1.0
_ALL_ON_ONE_SIDE = 0.45
_MOST = 0.75


def drift_from_ranking(ranking: Ranker, n_molecules: int, search: Search) -> Drift:
    """A posterior kept each channel's median best score and median lead; a calibrated merge, its range of scores."""
    drift = Drift([], [], [])
    learned = getattr(getattr(ranking, "learned", None), "channels", {})
    for channel in (each for each in search.channels if each.name in learned and len(each.score)):
        stored = learned[channel.name]
        if hasattr(stored, "top_median"):
            _against_medians(channel, stored.top_median, stored.typical_margin, n_molecules, drift)
        elif channel.sign:
            _against_curve(channel, np.array(stored.scores), drift)
    return drift


def _against_medians(channel: Channel, top: float, margin: float, n_molecules: int, drift: Drift) -> None:
    listed = channel.length > 0
    tops, margins = channel.top[listed], channel.margin[channel.margin > 0]
    # The fit is taken to have had a value for the same share of its molecules.
    fitted_per_value = n_molecules / len(listed)
    if margin != _NO_MARGIN and np.array_equal(channel.score, channel.top[channel.molecule]):
        drift.differences.append(only_top_hits(channel.name))
    if _imbalance(margins, margin, fitted_per_value) > DISTANCE_THAT_MATTERS:
        drift.differences.append(
            f"the lead of the best score of {channel.name} is typically {np.median(margins):.3g}, "
            f"against {margin:.3g} in the fit"
        )
    if (imbalance := _imbalance(tops, top, fitted_per_value)) > DISTANCE_THAT_MATTERS:
        drift.differences.append(
            f"the best score of {channel.name} is typically {np.median(tops):.3g}, against {top:.3g} in the fit"
        )
    elif _has_other_sign(channel, top, least=3):
        drift.differences.append(f"the best scores of {channel.name} have another sign than in the fit")
    if imbalance > _ALL_ON_ONE_SIDE:
        mirrored = -group_reduce(np.minimum, channel.molecule, channel.score, len(listed))[listed]
        if _imbalance(mirrored, top, fitted_per_value) < _ALL_ON_ONE_SIDE:
            drift.reversed_channels.append(channel.name)


def _imbalance(values: Floats, median: float, fitted_per_value: float) -> float:
    """How far the share of values on one side of a stored median is from a half; 0 if chance explains it."""
    if not len(values):
        return 0.0
    imbalance = 0.5 - float(min(np.mean(values >= median), np.mean(values <= median)))
    error = 0.5 * math.sqrt((1 + 1 / fitted_per_value) / len(values))
    return imbalance if imbalance > STANDARD_ERRORS * error else 0.0


def _has_other_sign(channel: Channel, typical: float, least: int) -> bool:
    """Whether at least so many best scores, and most of them, lie on the other side of 0."""
    signs = np.sign(channel.top[channel.length > 0]) * np.sign(typical)
    return bool(np.count_nonzero(signs < 0) >= max(least, _MOST * np.count_nonzero(signs)))


def _against_curve(channel: Channel, corners: Floats, drift: Drift) -> None:
    """`corners` are the scores at which the curve bends, in rising order."""
    low, high = corners[0], corners[-1]
    typical = float(np.median(corners))
    one_sign = np.mean(corners * typical > 0) >= _MOST

    def share_inside(scores: Floats) -> float:
        return float(np.mean((scores >= low) & (scores <= high)))

    fits_only_negated = share_inside(channel.score) < 0.1 and share_inside(-channel.score) > 0.9
    if fits_only_negated or (one_sign and _has_other_sign(channel, typical, least=8)):
        drift.reversed_channels.append(channel.name)
    elif np.median(np.abs(channel.score)) > OTHER_SCALE * max(abs(low), abs(high)):
        drift.rescaled_channels.append(channel.name)
