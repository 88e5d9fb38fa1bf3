from typing import Literal

from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect
from casmi_spec.stages.search import Search


class Flag(Action):
    """Changes no list, but marks the molecule: `--flagged FILE` writes the ids, for a second pipeline."""

    kind: Literal["flag"] = "flag"

    def apply(self, search: Search, holds: Holds) -> Effect:
        return Effect(search, holds.molecules(search))
