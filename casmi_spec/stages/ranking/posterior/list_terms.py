"""What one list of scores says about each candidate in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import get_args

import numpy as np

from casmi_spec.core.arrays import Floats, best_first
from casmi_spec.data.pool import Pool
from casmi_spec.stages.channels import Channel, matches
from casmi_spec.stages.ranking.posterior.declared import ListTerm
from casmi_spec.stages.ranking.posterior.evidence import Evidence
from casmi_spec.stages.ranking.posterior.learned import Likelihood
from casmi_spec.stages.search import Search

_MOST_DEVIATIONS = 3.0
# A library hit below this is more often wrong than right, whatever its rank.
_NEUTRAL_SIMILARITY = 0.5


def measured(channel: Channel) -> Likelihood:
    """The units of a list's scores, so that one set of starting coefficients serves any engine."""
    listed, margins = channel.length > 0, channel.margin[channel.margin > 0]
    tops, lengths = (channel.top[listed], channel.length[listed]) if listed.any() else (np.zeros(1), [1])
    low, median, high = np.percentile(tops, [16, 50, 84])
    return Likelihood(
        typical_margin=float(np.median(margins)) if len(margins) else 1.0,
        typical_length=float(np.median(lengths)),
        top_median=float(median),
        top_spread=float(high / 2 - low / 2),
        top_deciles=np.quantile(tops, np.linspace(0, 1, 11), method="nearest").tolist(),
        candidate_terms={},
        outside_terms=[0.0, 0.0],
    )


def level(scores: Floats, units: Likelihood) -> Floats:
    """From 0 to 1: the share of the engine's best scores, over all molecules, that each score beats."""
    levels: Floats = np.interp(scores, *_level_curve(tuple(units.top_deciles)), left=0, right=1)
    return levels


@lru_cache(maxsize=256)
def _level_curve(deciles: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Deciles that are equal share the mean of their levels."""
    knots, which = np.unique(deciles, return_inverse=True)
    return knots, np.bincount(which, np.linspace(0, 1, len(which))) / np.bincount(which)


def _closeness(channel: Channel, units: Likelihood) -> Floats:
    return units.typical_margin / (units.typical_margin + (channel.top[channel.molecule] - channel.score))


def _log_length(channel: Channel, units: Likelihood) -> Floats:
    return np.log(np.maximum(channel.length, 1) / units.typical_length)[channel.molecule]


# One value for each row of the list. A candidate that it does not list gets 0 for every term.
_VALUES: dict[ListTerm, Callable[[Channel, Likelihood], Floats]] = {
    "reciprocal_rank": lambda channel, _: 1 / channel.rank,
    "z_score": lambda channel, _: channel.z,
    "closeness": _closeness,
    "listed": lambda channel, _: np.ones(len(channel.score)),
    "level": lambda channel, units: level(channel.score, units),
    "similarity": lambda channel, _: np.clip(channel.score, 0, 1) - _NEUTRAL_SIMILARITY,
    "log_length": _log_length,
}


def terms_for(channel: Channel, declared: Iterable[ListTerm]) -> list[ListTerm]:
    """Those of the declared terms that mean something for this list, in a fixed order."""
    meant = set(declared)
    if not channel.sign:
        meant -= {"level"}
    if not _is_library_similarity(channel):
        meant -= {"similarity"}
    return [term for term in get_args(ListTerm) if term in meant] or ["listed"]


def _is_library_similarity(channel: Channel) -> bool:
    # Where `found_at` is from 0 to 1, scores outside that range have been refused.
    in_range = channel.scale or 0 < (channel.rule.found_at or 0) <= 1
    return channel.rule.role == "library" and channel.sign > 0 and bool(in_range)


def votes(lists: Sequence[Channel], search: Search) -> Floats:
    """For each candidate, its reciprocal ranks summed over the lists."""
    total = np.zeros(search.pool.n_candidates)
    for each in lists:
        counts = 1 if each.weight.all() else (each.weight > 0)[each.molecule]
        np.add.at(total, each.candidate, counts / each.rank)
    return total


def list_evidence(
    lists: Sequence[Channel], likelihoods: Mapping[str, Likelihood], all_votes: Floats
) -> Iterator[Evidence]:
    def values(channel: Channel, term: ListTerm) -> Floats:
        if term != "agreement":
            return _VALUES[term](channel, likelihoods[channel.name])
        own = 1 / channel.rank
        return own * (all_votes[channel.candidate] - own) / max(len(likelihoods) - 1, 1)

    def weighted(channel: Channel, of_rows: Floats) -> Floats:
        return of_rows if (channel.weight == 1).all() else of_rows * channel.weight[channel.molecule]

    def source(channel: Channel, term: ListTerm) -> Channel | None:
        return None if term == "agreement" else channel

    for each in lists:
        yield Evidence(
            each.name,
            likelihoods[each.name].candidate_terms,
            each.candidate,
            values=partial(values, each),
            for_candidates=partial(weighted, each),
            source=partial(source, each),
        )


def outside_values(channel: Channel, units: Likelihood) -> Iterator[Floats]:
    """What the list says about "not in the pool", for each molecule."""
    deviations = np.where(channel.length > 0, channel.top - units.top_median, 0) / (
        units.top_spread or np.inf
    )
    yield channel.weight * np.clip(deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    yield channel.weight * channel.found_nothing


def joint_lists(
    channels: Sequence[Channel], groups: Iterable[Sequence[str]], search: Search
) -> Iterator[Channel]:
    """For each group with at least two channels in the data, all their candidates in one order.

    It has the role of the group's first channel, and the least of their weights.
    """
    for patterns in groups:
        named = {
            each.name: each
            for name in patterns
            for each in channels
            if each.sign and matches(each.name, name)
        }
        if len(named) > 1:
            first, *others = named.values()
            yield first.once(_joined, " + ".join(patterns), search.pool, *others)


def _joined(first: Channel, name: str, pool: Pool, *others: Channel) -> Channel:
    members = first, *others
    best = np.full(pool.n_candidates, -np.inf)
    for member in members:
        best[member.candidate] = np.maximum(best[member.candidate], member.score)
    candidate = np.flatnonzero(best > -np.inf)
    candidate = candidate[best_first(pool.molecule[candidate], best[candidate])]
    return replace(
        first,
        name=name,
        candidate=candidate,
        molecule=pool.molecule[candidate],
        score=best[candidate],
        weight=np.min([member.weight for member in members], axis=0),
        searched=np.all([member.searched for member in members], axis=0),
    )
