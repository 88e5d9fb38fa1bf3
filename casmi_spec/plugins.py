"""All that a plug-in needs: the classes to build on, and `add` to make one known without installing it."""

from typing import Any, TypeVar

from casmi_spec.core.errors import InputError
from casmi_spec.core.plugins import Plugin, Registry
from casmi_spec.core.profiles import PROFILES, MetricProfile
from casmi_spec.importers.format import Format
from casmi_spec.importers.formats import FORMATS
from casmi_spec.stages.base import PolicyPart, fitted, learned_field
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates import GATES
from casmi_spec.stages.gates.base import Action, Effect, rows_removed
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking import RANKINGS
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Probabilities, Scores, Search
from casmi_spec.stages.slots import SLOT_RULES
from casmi_spec.stages.slots.base import SlotRule
from casmi_spec.stages.target import Targeted
from casmi_spec.stages.training import Training

__all__ = [
    "Action",
    "Channel",
    "Effect",
    "Format",
    "Holds",
    "Lists",
    "MetricProfile",
    "PolicyPart",
    "Probabilities",
    "Ranker",
    "Scores",
    "Search",
    "SlotRule",
    "Targeted",
    "Training",
    "add",
    "fitted",
    "learned_field",
    "rows_removed",
]

Kind = TypeVar("Kind")
_REGISTRIES: tuple[Registry[Any], ...] = (RANKINGS, GATES, SLOT_RULES, FORMATS, PROFILES)


def add(kind: Kind, name: str | None = None, *, plugin: str = "local", version: str = "0") -> Kind:
    """Make a ranking, gate, slot rule, importer or metric profile known in this process, as in a notebook.

    It returns what it was given, so it can decorate a class.

    Args:
        kind: A subclass of `Ranker`, `Action` or `SlotRule`, or a `Format` or `MetricProfile`.
        name: What policies and commands call it. Only a `Format` needs this; the others carry their names.
        plugin: What signatures and fitted models record as its source.
        version: The version that they record with it.
    """
    registry = next((each for each in _REGISTRIES if each.takes(kind)), None)
    if registry is None:
        raise InputError(
            f"{kind!r} is no plug-in; give a subclass of Ranker, Action or SlotRule, a Format or a MetricProfile"
        )
    if not (name := name or registry.own_name(kind)):
        raise InputError(
            f'this {registry.noun} has no name; give a stage the field `kind: Literal["x"] = "x"`, and an '
            "importer the argument `name`"
        )
    registry.add(name, kind, Plugin(plugin, version))
    return kind
