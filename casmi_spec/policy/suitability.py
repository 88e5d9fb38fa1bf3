"""Whether a policy suits the data that it is about to read: its names, its scales and its columns."""

import difflib
import logging
from collections.abc import Collection, Iterator

import numpy as np

from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.declarations import ROLES
from casmi_spec.data.masks import OTHER_SPECTRA
from casmi_spec.io.layout import normal_name
from casmi_spec.policy.document import Policy
from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.channels import Channel, matches
from casmi_spec.stages.conditions import Predicate
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import channels_named

_HIDDEN_COLUMNS = frozenset(map(normal_name, ("class", OTHER_SPECTRA)))
_CLOSE = 0.8
# Engines round their cosines, and some reach 1.001.
_SLACK = 0.01


def hidden_columns_read(part: PolicyPart) -> list[str]:
    """The columns that tell a holdout molecule's novelty class, which nobody knows for a real unknown."""
    read = (column for inner in part.parts() for column in inner.columns_read())
    return sorted({column for column in read if normal_name(column) in _HIDDEN_COLUMNS})


def refuse_hidden_columns(policy: Policy) -> None:
    if hidden := hidden_columns_read(policy):
        raise InputError(
            f"the policy {policy.name} reads the column {examples(hidden)}, which gives away the novelty class. "
            "That is not known for a real unknown, so any score would flatter the policy; remove the condition "
            "or, if the column means something else, rename it"
        )


def refuse_misspelt_names(policy: Policy, channels: Collection[str]) -> None:
    """A name that matches nothing is legal, unless it looks like a slip for a channel that has no other mention."""
    names = list(dict.fromkeys(name for part in policy.parts() for name in part.channel_names))
    patterns = [name for name in names if name not in ROLES and name != "*"]
    unmentioned = [channel for channel in channels if not any(matches(channel, each) for each in patterns)]
    match_patterns = {rule.match for rule in policy.channels}
    for pattern in patterns:
        if any(matches(channel, pattern) for channel in channels):
            continue
        # `match` takes only channel patterns; the other fields take a role too.
        offers = unmentioned if pattern in match_patterns or "*" in pattern else [*unmentioned, *ROLES]
        closeness, nearest = max(((_closeness(pattern, each), each) for each in offers), default=(0.0, ""))
        if closeness >= _CLOSE:
            raise InputError(
                f"the policy {policy.name} names {pattern!r}, which matches no channel; did you mean {nearest!r}? "
                "Spell the two alike or, if they are different things, take the name out of the policy"
            )


def _closeness(pattern: str, name: str) -> float:
    """A pattern with a wildcard at one end is compared with as much of the name as it spells out."""
    stem, name = pattern.strip("*").casefold(), name.casefold()
    if pattern.endswith("*") != pattern.startswith("*"):
        name = name[: len(stem)] if pattern.endswith("*") else name[-len(stem) :]
    return difflib.SequenceMatcher(None, stem, name).ratio()


def idle_rules(policy: Policy, search: Search) -> dict[str, list[str]]:
    """The rules and weights that name a role or channel which the data lacks, with those names."""
    named = {
        name: [each for part in rule.parts() for each in part.channel_names]
        for name, rule in policy.rules.items()
    }
    named["weights"] = list(policy.ranking.weights)
    absent = {
        rule: sorted({name for name in names if not channels_named(search, name)})
        for rule, names in named.items()
    }
    return {rule: names for rule, names in absent.items() if names}


def notes_on(policy: Policy, search: Search) -> Iterator[tuple[int, str]]:
    """What the user should know about rules that have nothing to read or act on, each with its level of logging."""
    if idle := idle_rules(policy, search):
        if all("expansion" in names and set(names) <= set(ROLES) for names in idle.values()):
            yield (
                logging.INFO,
                (
                    f"no channel is known to generate new structures, so {policy.name} leaves its rules for them idle "
                    f"({', '.join(idle)}); that is as it should be if your engines only search libraries and databases"
                ),
            )
        else:
            rules = ", ".join(f"{rule} (needs {' and '.join(names)})" for rule, names in idle.items())
            yield (
                logging.WARNING,
                (
                    f"the data lacks a channel that these rules of {policy.name} name, "
                    f"so they are left idle: {rules}"
                ),
            )
    for name, rule in policy.rules.items():
        for quantity in (part for part in rule.parts() if isinstance(part, Quantity)):
            if ranked := [channel.name for channel in quantity.scores_read(search) if not channel.sign]:
                note = f"{name} reads the scores of {examples(ranked)}, but there are only ranks, so it has no value"
                yield logging.WARNING, note


def refuse_wrong_scales(policy: Policy, search: Search, dataset: Dataset) -> None:
    """A threshold of at most 1 on a library's scores reads them as a similarity, which they must then be."""
    similarities: dict[str, tuple[str, Channel]] = {}
    for reader, channel, threshold in _thresholds(policy, search):
        if not channel.sign:
            continue
        if channel.scale and threshold > 1 and channel.rule.over_spectra != "sum":
            raise InputError(
                f"{reader} compares {channel.name!r} with {threshold:g}, but its scores have a declared scale and "
                f"so run from 0 to 1; write {threshold / (channel.rule.scale or 1):g}"
            )
        if 0 < threshold <= 1 and (channel.scale or channel.rule.role == "library"):
            similarities.setdefault(channel.name, (reader, channel))
    for reader, channel in similarities.values():
        _require_similarity(reader, channel, policy, dataset)


def _thresholds(policy: Policy, search: Search) -> Iterator[tuple[str, Channel, float]]:
    for name, rule in policy.rules.items():
        for test in (part for part in rule.parts() if isinstance(part, Predicate)):
            yield from (
                (name, channel, bound) for channel in test.scores_read(search) for bound in test.bounds
            )
    for channel in search.channels:
        if channel.rule.found_at is not None:
            yield "`found_at`", channel, channel.rule.found_at


def _require_similarity(reader: str, channel: Channel, policy: Policy, dataset: Dataset) -> None:
    listing, scale = dataset.listings[channel.name], channel.rule.scale
    if channel.rule.lower_is_better:
        if not next(
            rule for rule in policy.channels if rule.takes(channel.name, listing.role)
        ).lower_is_better:
            raise InputError(
                f"{reader} reads {channel.name!r} as a similarity, but its table declares that lower is better; "
                "give the channel its own entry under the policy's `channels`, with `lower_is_better: true`"
            )
        return
    low, high = np.min(listing.score, initial=np.inf), np.max(listing.score, initial=-np.inf)
    if high > (scale or 1) * (1 + _SLACK) or (low < -_SLACK and not scale):
        raise InputError(
            f"{reader} reads {channel.name!r} as a similarity from 0 to {scale or 1:g}, but its scores run from "
            f"{low:g} to {high:g}; declare the best possible score, such as 100, in a `score_scale` column of its "
            "table or as `scale` in its entry under the policy's `channels`"
        )
