from typing import Literal

from pydantic import Field

from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect, rows_removed
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class Exclude(Action, Targeted):
    """Takes candidates out of the pool for good. With no `role` or `channel`, it acts on all of them."""

    kind: Literal["exclude"] = "exclude"
    unless_empty: bool = Field(
        True, description="Leave a molecule alone if none of its candidates would remain."
    )

    def apply(self, search: Search, holds: Holds) -> Effect:
        excluded = self.candidates(search) & holds.candidates(search)
        if self.unless_empty:
            excluded &= search.molecules_of(search.admitted & ~excluded)[search.pool.molecule]
        return rows_removed(search, search.without(excluded))
