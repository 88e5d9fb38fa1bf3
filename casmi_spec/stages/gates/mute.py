from typing import Literal

from pydantic import Field

from casmi_spec.core.arrays import positions
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect, rows_removed
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class Mute(Action, Targeted):
    """Ignores what these channels list. A candidate stays in the pool if another channel lists it."""

    kind: Literal["mute"] = "mute"
    keep_top: int = Field(0, ge=0, le=10**9, description="Spare this many of each channel's best rows.")

    def apply(self, search: Search, holds: Holds) -> Effect:
        def muted(channel: Channel) -> Channel:
            if holds.level == "molecule" and not self.keep_top:
                return channel.switched_off(holds.mask)
            spared = positions(channel.molecule) <= self.keep_top
            return channel.rows(spared | ~holds.candidates(search)[channel.candidate])

        return rows_removed(
            search,
            search.with_channels(muted(each) if self.covers(each) else each for each in search.channels),
        )
