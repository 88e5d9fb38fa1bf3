"""Naming the channels and candidates that a rule acts on."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from casmi_spec.core.arrays import Bools
from casmi_spec.data.declarations import ROLES, Role
from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.channels import Channel, matches
from casmi_spec.stages.search import Search


def channels_named(search: Search, name: str) -> list[Channel]:
    """A role's channels, or those that a pattern matches."""
    if name in ROLES:
        return [channel for channel in search.channels if channel.rule.role == name]
    return [channel for channel in search.channels if matches(channel.name, name)]


class Targeted(PolicyPart):
    role: Role | None = Field(
        None, description="Act on this role: on the candidates that no other role proposed."
    )
    channel: str | None = Field(None, description="Act on the channels that match: on all that they list.")

    target_required: ClassVar[bool] = False

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if self.role and self.channel:
            raise ValueError("give `role` or `channel`, not both")
        if self.target_required and not (self.role or self.channel):
            raise ValueError("give the `role` or the `channel` to act on")
        return self

    @property
    def channel_names(self) -> list[str]:
        return [name for name in (self.role, self.channel) if name]

    def covers(self, channel: Channel) -> bool:
        return channel.rule.role == self.role if self.role else matches(channel.name, self.channel or "*")

    def channels(self, search: Search) -> list[Channel]:
        return [channel for channel in search.channels if self.covers(channel)]

    def candidates(self, search: Search) -> Bools:
        listed = search.listed_by(self.channels(search))
        if self.role and listed.any():
            listed &= ~search.listed_by(channel for channel in search.channels if not self.covers(channel))
        return listed
