from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class EarliestSlot(Action, Targeted):
    """Keeps candidates out of the slots before `slot`, unless nothing else can fill them. No slot rule undoes it."""

    kind: Literal["earliest_slot"] = "earliest_slot"
    slot: int = Field(ge=1, le=10_000, description="The first slot that they may take.")

    def apply(self, search: Search, holds: Holds) -> Effect:
        held = self.candidates(search) & holds.candidates(search)
        if held.any():
            search = replace(
                search,
                earliest=np.maximum(0 if search.earliest is None else search.earliest, held * self.slot),
            )
        return Effect(search, search.molecules_of(held))
