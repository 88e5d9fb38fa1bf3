"""Identification levels (Schymanski et al. 2014), from rules that a policy declares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from casmi_spec.core.arrays import Array, Bools, Floats, Ints
from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.conditions import Condition
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.search import Search

# 0.95 - 0.90 is a little less than 0.05 in floating point.
_DECIMALS = 9


@dataclass(frozen=True)
class Claims:
    """The candidates that are to get a level. NaN stands for "no value"."""

    candidate: Ints
    is_top_hit: Bools
    similarity: Floats
    """Of its best match to a measured library spectrum, from 0 to 1."""
    rival_similarity: Floats
    """The best such match of any other candidate of its molecule; 0 if there is none."""
    matched_peaks: Floats
    """In its best match."""
    mass_error_ppm: Floats


class LibraryMatch(PolicyPart):
    """A match to a measured spectrum, in a channel whose role is `library`."""

    similarity: float = Field(0.7, gt=0, le=1, description="The least similarity, on a scale from 0 to 1.")
    lead: float = Field(
        0, ge=0, le=1, description="It must beat every other structure's match, and by at least this much."
    )
    matched_peaks: int = Field(0, ge=0, description="The fewest matched peaks, where the engine counts them.")
    mass_error_ppm: float | None = Field(None, gt=0, description="The largest mass error, where it is known.")

    def holds(self, claims: Claims) -> Bools:
        lead = np.round(claims.similarity - claims.rival_similarity, _DECIMALS)
        too_few_peaks = claims.matched_peaks < self.matched_peaks
        other_mass = np.abs(claims.mass_error_ppm) > (self.mass_error_ppm or np.inf)
        unambiguous = (lead > 0) & (lead >= self.lead)
        return (claims.similarity >= self.similarity) & unambiguous & ~too_few_peaks & ~other_mass


class LevelRule(PolicyPart):
    """Gives candidates an identification level in `annotate`. The first rule that holds wins."""

    level: Literal["2a", "2b", "3", "4", "5"] = Field(
        description="2a and 2b name one probable structure, so only a top hit can have them."
    )
    library_match: LibraryMatch | None = Field(None, description="The match that it needs. 2a requires one.")
    when: Condition | None = Field(None, description="What else must be true. 2b requires a condition.")

    @field_validator("level", mode="before")
    @classmethod
    def _as_text(cls, level: Any) -> Any:
        if str(level) == "1":
            raise ValueError(
                "level 1 needs a reference standard measured in your laboratory, which no rule can "
                "establish; the highest level that a rule can give is 2a"
            )
        return str(level) if isinstance(level, int) else level

    @model_validator(mode="after")
    def _rests_on_evidence(self) -> Self:
        if self.level == "2a" and self.library_match is None:
            raise ValueError(
                "level 2a needs a match to a measured spectrum; add `library_match: {similarity: 0.7}`"
            )
        if self.level == "2b" and self.when is None:
            raise ValueError("level 2b needs diagnostic evidence; say in `when` which column holds it")
        if self.needs_fit() or any(isinstance(part, Quantity) and part.first_pass for part in self.parts()):
            raise ValueError(
                "a level describes the engines' evidence, so it can use neither a firing rate nor the "
                "first pass; compare a score, rank or column with a fixed value"
            )
        return self

    def holds(self, claims: Claims, search: Search) -> Bools:
        holds = np.ones(len(claims.candidate), dtype=bool)
        if self.level in ("2a", "2b"):
            holds &= claims.is_top_hit
        if self.library_match:
            holds &= self.library_match.holds(claims)
        if self.when:
            holds &= self.when.holds(search).candidates(search)[claims.candidate]
        return holds


def levels_of(rules: Sequence[LevelRule], claims: Claims, search: Search) -> Array:
    """The level of each claim; empty where no rule holds."""
    levels = np.full(len(claims.candidate), "", dtype=object)
    for rule in reversed(rules):
        levels[rule.holds(claims, search)] = rule.level
    return levels
