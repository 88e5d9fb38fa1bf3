from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class Weigh(Action, Targeted):
    """Multiplies channels' evidence, under any ranking."""

    kind: Literal["weigh"] = "weigh"
    by: float = Field(ge=0, le=1e6, description="The factor.")

    target_required: ClassVar[bool] = True

    def apply(self, search: Search, holds: Holds) -> Effect:
        fired = holds.molecules(search) & search.molecules_of(search.listed_by(self.channels(search)))
        factor = np.where(fired, self.by, 1.0)
        weighed = (
            replace(each, weight=each.weight * factor) if self.covers(each) else each
            for each in search.channels
        )
        return Effect(search.with_channels(weighed), fired)
