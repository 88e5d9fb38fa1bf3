"""Channels: how a policy declares them, and their scores and ranks as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    group_reduce,
    group_sum,
    mean_ranks,
    positions,
    ranks_within,
    ratio,
    run_numbers,
    run_starts,
    scattered,
)
from casmi_spec.core.errors import InputError
from casmi_spec.data.declarations import Declaration, Role
from casmi_spec.data.identity import pairs
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.stages.base import PolicyPart

T = TypeVar("T")


def matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name.casefold(), pattern.casefold())


class ChannelRule(PolicyPart):
    """Says how to read the channels whose names match. The first rule that matches wins."""

    match: str = Field(description="A channel name, or a pattern with `*` and `?`. Case is ignored.")
    role: Role = Field(
        "database", description="Whether it searches spectra, searches known structures or makes new ones."
    )
    from_table: bool | None = Field(
        None,
        description="Where a table declares a channel's role, go by that rather than by the name: the entry takes "
        "the channel if the declared role is the entry's, and passes it over if not.",
    )
    lower_is_better: bool = Field(
        False, description="For scores such as distances and p-values. A table may also declare this."
    )
    scale: float | None = Field(
        None,
        gt=0,
        description="The scores are similarities from 0 to this, such as 100. They are divided by it, so that "
        "thresholds run from 0 to 1. A table may also declare this.",
    )
    depth: int | None = Field(
        None,
        ge=1,
        description="Read only this many of its best structures for each molecule, and any that tie with the last. "
        "By default, all are read.",
    )
    over_spectra: Literal["max", "mean", "sum", "rrf"] = Field(
        "max",
        description="How scores for each `spectrum_id` become one score for the molecule. `max` takes the best.",
    )
    spectra_rrf_k: float = Field(60, ge=0, description="The k of `over_spectra: rrf`.")
    found_at: float | None = Field(
        None, description="If its best score is worse than this, the channel has found nothing."
    )
    detection: float = Field(
        0.9, ge=0, le=1, description="The chance that it finds an answer of a class that it searches."
    )
    working: float = Field(
        1, ge=0, le=1, description="The chance that it ran properly, which multiplies `detection`."
    )

    @property
    def channel_names(self) -> list[str]:
        return [self.match]

    def takes(self, name: str, declared_role: str | None) -> bool:
        return declared_role == self.role if self.from_table and declared_role else matches(name, self.match)


@dataclass(frozen=True)
class Channel:
    """Rows in order of molecule, then best score first; each candidate once."""

    name: str
    rule: ChannelRule
    candidate: Ints
    molecule: Ints
    score: Floats
    """Higher is better, whatever the engine's direction."""
    sign: float
    """Turns a score back into the engine's own; 0 if it stands for ranks, which no threshold can be read against."""
    weight: Floats
    """For each molecule."""
    searched: Bools
    """For each molecule: False where a gate switched it off, which is no evidence of anything."""

    @property
    def scale(self) -> float | None:
        """1 if the scores are declared to be similarities, as they have been divided by their scale; else None."""
        return self.rule.scale and 1.0

    def rows(self, keep: Bools) -> "Channel":
        if keep.all():
            return self
        return replace(
            self, candidate=self.candidate[keep], molecule=self.molecule[keep], score=self.score[keep]
        )

    def switched_off(self, molecules: Bools) -> "Channel":
        return replace(self.rows(~molecules[self.molecule]), searched=self.searched & ~molecules)

    def dense(self, values: Array | float, n_candidates: int, absent: float = 0.0) -> Floats:
        """One value for each candidate, from one value for each row."""
        return scattered(self.candidate, values, n_candidates, absent)

    def once(self, derive: Callable[..., T], *arguments: object) -> T:
        """`derive(self, *arguments)`, remembered for as long as the arguments stay the same objects or texts."""
        key = [each if isinstance(each, str) else id(each) for each in arguments]
        if derive not in self._derived or self._derived[derive][0] != key:
            # The arguments are kept so that their ids cannot be reused.
            self._derived[derive] = key, arguments, derive(self, *arguments)
        derived: T = self._derived[derive][2]
        return derived

    @cached_property
    def _derived(self) -> dict[object, tuple[object, object, Any]]:
        return {}

    @cached_property
    def rank(self) -> Floats:
        return mean_ranks(self.molecule, self.score)

    @cached_property
    def length(self) -> Ints:
        return np.bincount(self.molecule, minlength=len(self.weight))

    @cached_property
    def top(self) -> Floats:
        return group_reduce(np.maximum, self.molecule, self.score, len(self.weight))

    @cached_property
    def margin(self) -> Floats:
        """Best score minus second best; NaN where there are not two."""
        second = positions(self.molecule) == 2
        return self.top - scattered(self.molecule[second], self.score[second], len(self.weight), np.nan)

    @cached_property
    def found_nothing(self) -> Bools:
        floor = -np.inf if self.rule.found_at is None or not self.sign else self.sign * self.rule.found_at
        return self.searched & ~(self.top >= floor)

    @property
    def min_max(self) -> Floats:
        """0 at the molecule's worst score and 1 at its best; 0 if all are equal."""
        low = group_reduce(np.minimum, self.molecule, self.score, len(self.weight))
        # Halving first keeps the difference of two huge scores finite.
        return ratio(self.score / 2 - low[self.molecule] / 2, (self.top / 2 - low / 2)[self.molecule])

    @cached_property
    def z(self) -> Floats:
        """Within the molecule, with the population standard deviation; 0 if all are equal."""
        scaled, size = self.min_max, len(self.weight)
        centred = scaled - ratio(group_sum(self.molecule, scaled, size), self.length)[self.molecule]
        deviation = np.sqrt(ratio(group_sum(self.molecule, centred**2, size), self.length))
        return ratio(centred, deviation[self.molecule])


def rule_for(name: str, declared: Declaration | Listing, rules: Sequence[ChannelRule]) -> ChannelRule:
    """The policy's entry for a channel, with the direction and scale that its table declares."""
    rule = next((rule for rule in rules if rule.takes(name, declared.role)), None)
    if rule is None:
        raise InputError(f"no entry of the policy's `channels` matches {name!r}; add one, such as '*'")
    if rule.lower_is_better and declared.lower_is_better is False:
        raise InputError(
            f"the policy reads {name!r} as lower-is-better, but its table declares that higher is better; "
            "correct whichever is wrong"
        )
    if rule.scale and declared.scale and rule.scale != declared.scale:
        raise InputError(
            f"the policy gives {name!r} the scale {rule.scale:g}, but its table declares {declared.scale:g}; "
            "correct whichever is wrong"
        )
    return rule.having(
        lower_is_better=rule.lower_is_better or bool(declared.lower_is_better),
        scale=rule.scale or declared.scale,
    )


def open_channel(name: str, rule: ChannelRule, listing: Listing, pool: Pool) -> Channel:
    sign = -1.0 if rule.lower_is_better and not listing.rank_only else 1.0
    score = sign * listing.score
    if rule.scale and not listing.rank_only:
        score /= rule.scale
    if listing.spectrum is None or rule.over_spectra == "max":
        best = np.full(pool.n_candidates, -np.inf)
        np.maximum.at(best, listing.candidate, score)
        candidate = np.flatnonzero(best > -np.inf).astype(np.int32)
        score = best[candidate]
    else:
        candidate, score = _over_spectra(listing.candidate, listing.spectrum, score, rule, pool)
    if listing.rank_only or (listing.spectrum is not None and rule.over_spectra == "rrf"):
        sign = 0.0
    molecule = pool.molecule[candidate]
    order = best_first(molecule, score)
    everywhere = np.ones(pool.n_molecules, dtype=bool)
    return Channel(
        name, rule, candidate[order], molecule[order], score[order], sign, everywhere * 1.0, everywhere
    )


def _over_spectra(
    candidate: Ints, spectrum: Ints, score: Floats, rule: ChannelRule, pool: Pool
) -> tuple[Ints, Floats]:
    order = np.lexsort((-score, spectrum, candidate))
    best = order[run_starts(candidate[order], spectrum[order])]
    candidate, spectrum, score = candidate[best], spectrum[best], score[best]
    if rule.over_spectra == "rrf":
        _, query = np.unique(pairs(pool.molecule[candidate], spectrum), return_inverse=True)
        score = 1 / (rule.spectra_rrf_k + ranks_within(query, score))
    # Summed in order of value, so that equal sets of scores give exactly equal totals.
    order = best_first(candidate, score)
    number = run_numbers(candidate)
    total = group_sum(number, score[order], 0)
    if rule.over_spectra == "mean":
        total = total / np.bincount(number)
    return candidate[run_starts(candidate)], total
