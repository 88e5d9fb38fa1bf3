"""How new data differs from the data of a fit: enough to withhold probabilities, or to make the ranking wrong."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from casmi_spec.policy.inputs import ChannelInputs, InputRecord
from casmi_spec.stats.spread import Spread

# The chance that data like the model's own loses its probabilities, over all the comparisons together.
_FALSE_ALARMS = 0.01
# In a large study any difference is significant; a smaller one than this hardly moves the probabilities.
DISTANCE_THAT_MATTERS = 0.15
STANDARD_ERRORS = 3.5
_FAR_APART = 0.5
_OPPOSED = 0.1
OTHER_SCALE = 8


class Drift(NamedTuple):
    differences: list[str]
    """Reasons to give no probability."""
    reversed_channels: list[str]
    rescaled_channels: list[str]


def drift_between(then: InputRecord, now: InputRecord) -> Drift:
    """Over the channels that both have."""
    channels = {
        name: (old, now.channels[name]) for name, old in then.channels.items() if name in now.channels
    }
    compared = [
        ("the number of candidates for a molecule", then.pool_size, now.pool_size),
        ("the share of channels that agree on the best candidate", then.agreement, now.agreement),
        *(
            (f"the length of the lists of {name}", old.depth, new.depth)
            for name, (old, new) in channels.items()
        ),
        *(
            (f"the best score of {name}", old.top_score, new.top_score)
            for name, (old, new) in channels.items()
        ),
    ]
    alpha = _FALSE_ALARMS / len(compared)
    rescaled = [name for name, pair in channels.items() if _is_rescaled(*pair, alpha)]
    differences = [only_top_hits(name) for name in _cut_to_top_hits(channels)] + [
        f"{what} is typically {_typical(new)}, against {_typical(old)} in the fit"
        for what, old, new in compared
        if old and new and _differ(old, new, alpha)
    ]
    return Drift(differences, list(_reversed(channels, alpha)), rescaled)


def only_top_hits(channel: str) -> str:
    return f"{channel} gives only its top hits, where the fit had whole lists"


def _cut_to_top_hits(channels: dict[str, tuple[ChannelInputs, ChannelInputs]]) -> Iterator[str]:
    """A model reads a lone candidate as nearly certain, so this is caught in a run of any size."""
    depths = {
        name: (old.depth, new.depth) for name, (old, new) in channels.items() if old.depth and new.depth
    }
    no_longer_list = all(new.quantiles[-1] <= 1 for _, new in depths.values())
    for name, (old, new) in depths.items():
        lengths = np.array([length for length in old.quantiles if length])
        if new.quantiles[-1] == 1 and len(lengths) and (lone := np.mean(lengths == 1)) < 0.5:
            n_lists = new.n * new.mean
            if no_longer_list or lone**n_lists < _FALSE_ALARMS / len(depths):
                yield name


def _typical(spread: Spread) -> str:
    low, high = np.quantile(spread.quantiles, [0.25, 0.75], method="nearest")
    return f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}"


def _differ(old: Spread, new: Spread, alpha: float, least: float = DISTANCE_THAT_MATTERS) -> bool:
    return _far_from(old, new, alpha, least) or old.chance_to_one_side(new) < alpha


def _far_from(old: Spread, new: Spread, alpha: float, least: float) -> bool:
    """This needs about ten molecules, however large the distance."""
    return old.distance(new) > max(least, old.chance_distance(new, alpha))


def _reversed(channels: dict[str, tuple[ChannelInputs, ChannelInputs]], alpha: float) -> Iterator[str]:
    """Those whose scores are the fit's with the sign changed; failing that, those that now oppose the others."""
    mirrored = [name for name, (old, new) in channels.items() if _is_mirrored(old, new, alpha)]
    yield from mirrored or (
        name for name, (old, new) in channels.items() if _sign(old.concordance) * _sign(new.concordance) < 0
    )


def opposing_channels(inputs: InputRecord) -> list[str]:
    """Those that clearly put last what the others put first. This needs neither answers nor a fit."""
    concordances = {name: channel.concordance for name, channel in inputs.channels.items()}
    return [name for name, own in concordances.items() if own and _sign(own) < 0 and own.mean < -_OPPOSED]


def _is_mirrored(old: ChannelInputs, new: ChannelInputs, alpha: float) -> bool:
    if not (old.top_score and old.bottom_score and new.top_score and new.bottom_score):
        return False
    as_mirrored = max(
        old.top_score.distance(new.bottom_score.negated), old.bottom_score.distance(new.top_score.negated)
    )
    as_given = old.top_score.distance(new.top_score)
    still_concordant = _sign(old.concordance) * _sign(new.concordance) > 0
    return (
        _differ(old.top_score, new.top_score, alpha, _FAR_APART)
        and as_mirrored < 0.75 * as_given
        and not still_concordant
    )


def _sign(spread: Spread | None) -> float:
    """0 unless the mean is clearly on one side of 0."""
    is_clear = spread and spread.n >= 8 and abs(spread.mean) > STANDARD_ERRORS * spread.standard_error
    return float(np.sign(spread.mean)) if spread and is_clear else 0.0


def _is_rescaled(old: ChannelInputs, new: ChannelInputs, alpha: float) -> bool:
    """Whether the best scores are many times as large or as small as they were, as percentages are to fractions."""
    if not (old.top_score and new.top_score and _far_from(old.top_score, new.top_score, alpha, _FAR_APART)):
        return False
    smaller, larger = sorted(
        np.quantile(np.abs(each.quantiles), 0.9) for each in (old.top_score, new.top_score)
    )
    return bool(larger > OTHER_SCALE * smaller)
