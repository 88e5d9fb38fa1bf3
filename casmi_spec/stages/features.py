"""The named quantities that conditions compare and boosts add. NaN stands for "no value"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from casmi_spec.core.arrays import (
    Array,
    Bools,
    Floats,
    best_first,
    group_reduce,
    marked,
    positions,
    scattered,
)
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.search import Probabilities, Search
from casmi_spec.stages.target import channels_named

Level = Literal["molecule", "candidate"]
Channels = Sequence[Channel]


@dataclass(frozen=True)
class Feature:
    level: Level
    description: str
    compute: Callable[..., Array]
    """Takes the search, then the channels of `of` and of `versus` if it names them."""
    names: int = 0
    first_pass: Literal["", "scores", "probabilities"] = ""
    reads_scores: bool = False


def _largest(values: Sequence[Floats], size: int) -> Floats:
    return reduce(np.fmax, values, np.full(size, np.nan))


def _best_score(channels: Channels, score: Callable[[Channel], Floats], size: int) -> Floats:
    """In the engine's own units."""
    channels = [channel for channel in channels if channel.sign]
    if len({channel.sign for channel in channels}) > 1:
        raise InputError(
            "a condition compares the scores of channels with opposite directions; name just one"
        )
    return _largest([score(channel) for channel in channels], size) * (channels[0].sign if channels else 1)


def _top_score(search: Search, of: Channels) -> Floats:
    return _best_score(of, lambda channel: channel.top, search.pool.n_molecules)


def _score(search: Search, of: Channels) -> Floats:
    size = search.pool.n_candidates
    return _best_score(of, lambda channel: channel.dense(channel.score, size, np.nan), size)


def _rank(search: Search, of: Channels) -> Floats:
    size = search.pool.n_candidates
    return -_largest([channel.dense(-channel.rank, size, np.nan) for channel in of], size)


def _present(search: Search, of: Channels) -> Bools:
    return search.molecules_of(search.listed_by(of))


def _leaders(search: Search, channels: Channels) -> Bools:
    leading = [channel.candidate[channel.score == channel.top[channel.molecule]] for channel in channels]
    return marked(np.concatenate([np.zeros(0, int), *leading]), search.pool.n_candidates)


def _same_leader(search: Search, of: Channels, versus: Channels) -> Floats:
    shared = search.molecules_of(_leaders(search, of) & _leaders(search, versus))
    return np.where(_present(search, of) & _present(search, versus), shared, np.nan)


def _agreement(search: Search) -> Floats:
    pool = search.pool
    votes = sum((_leaders(search, [channel]) for channel in search.channels), np.zeros(pool.n_candidates))
    voters = sum((channel.length > 0 for channel in search.channels), np.zeros(pool.n_molecules))
    return group_reduce(np.maximum, pool.molecule, votes, pool.n_molecules) / np.where(voters, voters, np.nan)


def _mass_error(search: Search, unit: Literal["ppm", "mda"]) -> Floats:
    pool = search.pool
    precursors, mass = pool.precursors, pool.compositions[1]
    if unit == "ppm":
        return np.abs(precursors.error_ppm(pool.molecule, mass))
    return np.abs(precursors.nearest(pool.molecule, mass)[0]) * 1e3


def _formula_matches(search: Search) -> Floats:
    from casmi_spec.chem.masses import element_counts

    stated = search.pool.molecule_column("formula")[search.pool.molecule]
    both = list(zip(stated.tolist(), search.pool.compositions[0].tolist(), strict=True))
    verdict = {
        (ours, theirs): element_counts(ours) == element_counts(theirs)
        if isinstance(ours, str) and ours
        else np.nan
        for ours, theirs in set(both)
    }
    return np.array([verdict[pair] for pair in both], dtype=float)


def _first_pass_leader(search: Search, place: int) -> Floats:
    """The capped probability, or else the score, in this place of the first pass; 0 if there is none."""
    scores, pool = search.first_pass, search.pool
    assert scores is not None
    ranked = np.flatnonzero(scores.value > -np.inf)
    ranked = ranked[best_first(pool.molecule[ranked], scores.value[ranked])]
    chosen = ranked[positions(pool.molecule[ranked]) == place]
    value = np.minimum(scores.probability, scores.cap) if isinstance(scores, Probabilities) else scores.value
    return scattered(pool.molecule[chosen], value[chosen], pool.n_molecules)


def _first_pass_margin(search: Search) -> Floats:
    assert search.first_pass is not None
    lead = _first_pass_leader(search, 1) - _first_pass_leader(search, 2)
    if isinstance(search.first_pass, Probabilities):
        return lead
    # A score has no zero, so a lone candidate has no margin.
    ranked = np.bincount(search.pool.molecule[search.first_pass.value > -np.inf], minlength=len(lead))
    return np.where(ranked == 1, np.nan, lead)


def _in_pool(search: Search) -> Floats:
    assert isinstance(search.first_pass, Probabilities)
    return np.minimum(search.first_pass.in_pool, search.first_pass.cap)


FEATURES = {
    "top_score": Feature(
        "molecule",
        "The best score of `of`, in the engine's units, or from 0 to 1 if a scale is declared.",
        _top_score,
        1,
        reads_scores=True,
    ),
    "margin": Feature(
        "molecule",
        "The lead of the best score of `of` over its second best; the largest, if it names several channels.",
        lambda search, of: _largest(
            [channel.margin for channel in of if channel.sign], search.pool.n_molecules
        ),
        1,
        reads_scores=True,
    ),
    "present": Feature("molecule", "1 if `of` lists any candidate, else 0.", _present, 1),
    "top_score_difference": Feature(
        "molecule",
        "The top score of `of` minus that of `versus`.",
        lambda search, of, versus: _top_score(search, of) - _top_score(search, versus),
        2,
        reads_scores=True,
    ),
    "same_leader": Feature(
        "molecule", "1 if `of` and `versus` share a best candidate, else 0.", _same_leader, 2
    ),
    "agreement": Feature(
        "molecule", "The largest share of the channels that put the same candidate first.", _agreement
    ),
    "pool_size": Feature("molecule", "The number of candidates admitted so far.", lambda search: search.size),
    "confidence": Feature(
        "molecule",
        "The first pass's highest probability, capped.",
        lambda search: _first_pass_leader(search, 1),
        first_pass="probabilities",
    ),
    "first_pass_margin": Feature(
        "molecule",
        "The first pass's highest capped probability (or score) minus its second highest.",
        _first_pass_margin,
        first_pass="scores",
    ),
    "in_pool": Feature(
        "molecule",
        "The first pass's probability that the answer is a candidate, capped.",
        _in_pool,
        0,
        "probabilities",
    ),
    "score": Feature(
        "candidate",
        "The candidate's best score in `of`, in the engine's units.",
        _score,
        1,
        reads_scores=True,
    ),
    "rank": Feature("candidate", "The candidate's best rank in `of`; ties share their mean rank.", _rank, 1),
    "listed": Feature("candidate", "1 if `of` lists the candidate, else 0.", Search.listed_by, 1),
    "mass_error_ppm": Feature(
        "candidate",
        "The distance of its ion from `precursor_mz`, in ppm.",
        lambda search: _mass_error(search, "ppm"),
    ),
    "mass_error_mda": Feature("candidate", "The same in mDa.", lambda search: _mass_error(search, "mda")),
    "formula_matches": Feature(
        "candidate", "1 if it has the molecule's `formula`, else 0.", _formula_matches
    ),
}


def _list_features(schema: dict[str, Any]) -> None:
    schema["anyOf"] = [{"enum": list(FEATURES)}, {"type": "null"}]


class Quantity(PolicyPart):
    feature: str | None = Field(None, description="A named feature.", json_schema_extra=_list_features)
    column: str | None = Field(None, description="Instead, a column of the candidates, truth or molecules.")
    of: str | None = Field(None, description="The role or channel pattern that the feature reads.")
    versus: str | None = Field(
        None, description="The second role or channel, for a feature that compares two."
    )

    @model_validator(mode="after")
    def _names_one_quantity(self) -> Self:
        if (self.feature is None) == (self.column is None):
            raise ValueError("give either `feature` or `column`")
        if self.feature is not None and self.feature not in FEATURES:
            raise ValueError(f"there is no feature {self.feature!r}; {suggestion(self.feature, FEATURES)}")
        wanted = FEATURES[self.feature].names if self.feature else 0
        if [self.of is not None, self.versus is not None] != [wanted > 0, wanted > 1]:
            takes = ("neither `of` nor `versus`", "`of`, and no `versus`", "both `of` and `versus`")[wanted]
            raise ValueError(f"{self.feature or 'a column'} takes {takes}")
        return self

    @property
    def first_pass(self) -> str:
        """What it needs of the first pass: nothing, its scores or its probabilities."""
        return FEATURES[self.feature].first_pass if self.feature else ""

    @property
    def channel_names(self) -> list[str]:
        return [name for name in (self.of, self.versus) if name is not None]

    def columns_read(self) -> list[str]:
        return [] if self.column is None else [self.column]

    def scores_read(self, search: Search) -> list[Channel]:
        """The channels whose scores it reads."""
        names = self.channel_names if self.feature and FEATURES[self.feature].reads_scores else []
        return [channel for name in names for channel in channels_named(search, name)]

    def values(self, search: Search) -> tuple[Level, Array]:
        if self.column is None:
            feature = FEATURES[str(self.feature)]
            named = [channels_named(search, name) for name in self.channel_names]
            return feature.level, feature.compute(search, *named).astype(float)
        if search.pool.has_molecule_column(self.column):
            return "molecule", search.pool.molecule_column(self.column)
        return "candidate", search.pool.column(self.column)

    def numbers(self, search: Search) -> tuple[Level, Floats]:
        level, values = self.values(search)
        if values.dtype == object:
            raise InputError(
                f"column {self.column!r} holds text, where the policy needs numbers; use `equals`"
            )
        return level, values
