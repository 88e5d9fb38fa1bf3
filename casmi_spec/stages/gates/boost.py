from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.core.errors import InputError
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.gates.base import Action, Effect
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class Boost(Action, Targeted):
    """Adds a prior to candidates' fused score or, under a ranking that gives probabilities, to their log odds."""

    kind: Literal["boost"] = "boost"
    by: float = Field(ge=-1e6, le=1e6, description="The amount.")
    times: Quantity | None = Field(
        None, description="A feature or column to multiply it by. With no value, nothing is added."
    )
    log: bool = Field(False, description="Use log(1 + value), as suits counts such as popularity.")

    def apply(self, search: Search, holds: Holds) -> Effect:
        amount = np.where(self.candidates(search) & holds.candidates(search), self.by, 0.0)
        if self.times:
            level, values = self.times.numbers(search)
            values = np.where(np.isfinite(values), values, 0.0)
            if self.log and (values < 0).any():
                raise InputError(
                    f"a boost takes the log of {self.times.column or self.times.feature}, which is negative"
                )
            values = np.log1p(values) if self.log else values
            amount *= values if level == "candidate" else values[search.pool.molecule]
        boosted = replace(search, boost=amount if search.boost is None else search.boost + amount)
        return Effect(boosted, search.molecules_of(amount != 0))
