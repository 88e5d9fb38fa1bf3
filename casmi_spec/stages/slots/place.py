from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from casmi_spec.core.arrays import Bools, best_first, positions
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.slots.base import SlotRule
from casmi_spec.stages.target import Targeted


class Place(SlotRule, Targeted):
    """Gives slots to a role's or channel's best candidates: quotas, patterns, promotions and insertions."""

    kind: Literal["place"] = "place"
    slots: list[Annotated[int, Field(ge=1, le=10_000)]] = Field(
        min_length=1,
        description="Its best candidate gets the first of these, its second best the next, and so on.",
    )
    only: bool = Field(
        False,
        description="They get these slots and no others, except to fill the list, and later rules keep to that. "
        "Otherwise none moves down: a candidate that is already higher stays there.",
    )
    order: Literal["channel", "ranking"] = Field(
        "channel", description="Whether best means by the channels' own ranks, or by the list so far."
    )

    target_required: ClassVar[bool] = True

    @field_validator("slots")
    @classmethod
    def _increasing(cls, slots: list[int]) -> list[int]:
        if slots != sorted(set(slots)):
            raise ValueError("list each slot once, in increasing order")
        return slots

    def edit(self, lists: Lists, holds: Bools) -> Lists:
        search = lists.search
        chosen = (self.candidates(search) & holds)[lists.candidate]
        if not chosen.any():
            return lists
        merit = np.where(chosen, 0.0, -np.inf)
        if self.order == "channel":
            ranks = [
                each.dense(each.rank, search.pool.n_candidates, np.inf) for each in self.channels(search)
            ]
            merit -= np.min(ranks, axis=0)[lists.candidate]
        rows = np.flatnonzero(chosen)
        rows = rows[best_first(lists.molecule[rows], merit[rows])]
        given = np.zeros(len(chosen), dtype=np.int64)
        beyond = max(self.slots[-1], search.cutoff) + 1
        given[rows] = np.append(self.slots, beyond)[
            np.minimum(positions(lists.molecule[rows]) - 1, len(self.slots))
        ]
        claims = np.column_stack([given * self.only, np.where(given < beyond, given, 0)])
        return lists.arranged(claims, lasting=self.only, merit=merit)
