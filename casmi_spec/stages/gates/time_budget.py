from typing import Literal

from pydantic import Field

from casmi_spec.stages.channels import Channel
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.gates.base import Action, Effect, rows_removed
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class TimeBudget(Action, Targeted):
    """Switches a channel off for each molecule on which it took too long."""

    kind: Literal["time_budget"] = "time_budget"
    seconds: float = Field(gt=0, description="What each channel may spend on one molecule.")
    column: str = Field(
        "seconds_{channel}", description="The molecules' column of times; `{channel}` is the channel's name."
    )

    def columns_read(self) -> list[str]:
        return [self.column]

    def apply(self, search: Search, holds: Holds) -> Effect:
        def in_time(channel: Channel) -> Channel:
            level, spent = Quantity(column=self.column.replace("{channel}", channel.name)).numbers(search)
            return channel.switched_off(
                Holds(level, spent > self.seconds).molecules(search) & holds.molecules(search)
            )

        return rows_removed(
            search,
            search.with_channels(in_time(each) if self.covers(each) else each for each in search.channels),
        )
