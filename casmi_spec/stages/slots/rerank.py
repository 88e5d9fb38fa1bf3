from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from casmi_spec.core.arrays import Bools, best_first, run_numbers, run_starts, scattered
from casmi_spec.data.identity import pairs
from casmi_spec.stages.lists import Lists, rounded
from casmi_spec.stages.ranking import Ranking
from casmi_spec.stages.slots.base import SlotRule
from casmi_spec.stages.training import Training


class Rerank(SlotRule):
    """Reorders candidates among the slots that they hold, by another ranking. Its ties keep their order."""

    kind: Literal["rerank"] = "rerank"
    ranking: Ranking = Field(description="Any ranking, with its own weights.")
    from_slot: int = Field(1, ge=1, le=10_000, description="Earlier slots are protected.")
    to_slot: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="The last slot to reorder. By default, all later candidates take part.",
    )
    among: Literal["all", "isomers"] = Field(
        "all", description="With `isomers`, only candidates of the same formula change places."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.to_slot is not None and self.to_slot < self.from_slot:
            raise ValueError("`to_slot` is before `from_slot`")
        return self

    def learn(self, training: Training, lists: Lists) -> Self:
        return self.having(ranking=self.ranking.fit(training))

    def edit(self, lists: Lists, holds: Bools) -> Lists:
        search = lists.search
        in_range = (lists.slot >= self.from_slot) & (lists.slot <= (self.to_slot or len(lists.slot)))
        rows = np.flatnonzero(holds[lists.candidate] & in_range)
        family = lists.molecule[rows].astype(np.int64)
        if self.among == "isomers":
            _, formula = np.unique(search.pool.compositions[0][lists.candidate[rows]], return_inverse=True)
            family = pairs(family, formula)
        by_family = np.argsort(family, kind="stable")
        rows, family = rows[by_family], run_numbers(family[by_family])
        value = np.full(len(lists.candidate), -np.inf)
        value[rows] = rounded(self.ranking.apply(search))[lists.candidate[rows]]
        order = np.arange(len(lists.candidate))
        order[rows] = rows[best_first(family, value[rows])]
        # Where a tie spans several families, or slots that are left alone, the hash still decides among its rows.
        family_of_row = scattered(rows, family, len(order), rest=-1)
        by_tie = best_first(lists.tie, family_of_row)
        spans = run_starts(lists.tie[by_tie], family_of_row[by_tie]) & ~run_starts(lists.tie[by_tie])
        value[np.isin(lists.tie, lists.tie[by_tie][spans])] = 0.0
        return lists.told_apart_by(value).rows(order).arranged()
