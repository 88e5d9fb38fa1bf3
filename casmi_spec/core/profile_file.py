"""A metric profile that a user declares, in a YAML file or inside a policy."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from casmi_spec.core.document import StrictModel, read_yaml, validated
from casmi_spec.core.profiles import CASMI26, MASSSPECGYM, PROFILES, MetricProfile

_MOST_SLOTS = 1_000


class DeclaredProfile(StrictModel):
    """A metric profile that takes its key from a shipped one, and counts another number of slots."""

    schema_version: Literal[1] = Field(1, description="The version of this format.")
    name: str = Field(pattern=r"^[\w@.-]+$", description="The name that signatures show.")
    key: Literal["casmi26", "massspecgym"] = Field(
        "casmi26", description="The shipped profile whose key decides that two structures are the same."
    )
    cutoff: int = Field(ge=1, le=_MOST_SLOTS, description="The number of slots that count.")
    longer_lists_rejected: bool = Field(
        False, description="Whether a submission with more guesses than that is rejected, rather than cut."
    )
    hit_at: list[Annotated[int, Field(ge=1)]] = Field([1], description="Each k for which hit@k is reported.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name in (CASMI26.name, MASSSPECGYM.name):
            raise ValueError(f"{self.name!r} is the name of a shipped profile; choose another")
        if max(self.hit_at, default=1) > self.cutoff:
            raise ValueError("`hit_at` goes past `cutoff`, and later slots are not read; lower it")
        return self

    def profile(self) -> MetricProfile:
        return replace(
            PROFILES[self.key],
            name=self.name,
            cutoff=self.cutoff,
            longer_lists_rejected=self.longer_lists_rejected,
            hit_at=tuple(sorted(set(self.hit_at))),
            de_novo=None,
            digest=sha256(self.model_dump_json().encode()).hexdigest()[:8],
        )


def read_profile(path: Path) -> DeclaredProfile:
    return validated(DeclaredProfile, read_yaml(path))
