"""What a gate's action is."""

from abc import abstractmethod
from typing import NamedTuple, Self

from casmi_spec.core.arrays import Bools
from casmi_spec.stages.base import Stage
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search
from casmi_spec.stages.training import Training


class Effect(NamedTuple):
    search: Search
    fired: Bools
    """The molecules for which it had something to act on."""


class Action(Stage):
    def fit(self, training: Training, ranking: Ranker) -> Self:
        return self

    @abstractmethod
    def apply(self, search: Search, holds: Holds) -> Effect: ...


def rows_removed(before: Search, after: Search) -> Effect:
    """The effect of an action that only takes rows out of channels.

    Args:
        before: The search as the gate received it.
        after: The search without those rows.
    """
    fired = before.size != after.size
    for old, new in zip(before.channels, after.channels, strict=True):
        fired |= old.length != new.length
    return Effect(after, fired)
