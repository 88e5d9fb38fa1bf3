"""Checking that tables call the same molecules by the same ids."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations, pairwise

from casmi_spec.core.arrays import Ints, connected_groups
from casmi_spec.core.errors import InputError, examples

# Shares of the shorter list, so that a library with hits for a few molecules agrees with an engine that has them all.
# A table may be about other molecules than the engines found, but engines are run on the same spectra.
_LEAST_SHARED, _LEAST_SHARED_BY_CHANNELS = 0.2, 0.5
_REMEDY = "make them agree (`casmi-spec import` maps ids with --id-pattern)"
_UNLESS_RIGHT = (
    ". If the ids are right and the channels cover different molecules, list all the molecules in --molecules"
)


def require_agreeing_channels(
    channels: Mapping[str, Collection[str]], tables: Mapping[str, Collection[str]]
) -> None:
    """Both are ids by name. A table that lists the molecules of two channels links them."""
    named = {f"channel {name!r}": ids for name, ids in channels.items() if ids}
    require_agreeing_ids({**named, **tables}, _REMEDY + _UNLESS_RIGHT)
    if len(named) > 1:
        name_of = _distinct_lists({**named, **tables})
        group = dict(zip(name_of, _linked(list(name_of), _LEAST_SHARED_BY_CHANNELS), strict=True))
        longest, *others = sorted(map(frozenset, named.values()), key=len, reverse=True)
        for other in others:
            if group[other] != group[longest]:
                raise InputError(f"{_apart(longest, other, name_of)}, so {_REMEDY}{_UNLESS_RIGHT}")


def require_agreeing_ids(ids: Mapping[str, Collection[str]], remedy: str = _REMEDY) -> None:
    """`ids` is by a name for messages. Every list must be linked to the rest by lists that share many ids."""
    name_of = _distinct_lists(ids)
    lists = list(name_of)
    if len(lists) < 2:
        return
    if (group := _linked(lists, _LEAST_SHARED)).any():
        raise InputError(f"{_apart(lists[0], lists[int(group.argmax())], name_of)}, so {remedy}")
    if twins := _respelled(lists):
        first, second = (
            f"{each!r} in {next(name_of[listed] for listed in lists if each in listed)}" for each in twins
        )
        raise InputError(
            f"the molecule_id {first} looks like {second}, but ids are text and are compared exactly, so {remedy}"
        )


def _distinct_lists(ids: Mapping[str, Collection[str]]) -> dict[frozenset[str], str]:
    """The longest first, each with the first name that it has."""
    name_of: dict[frozenset[str], str] = {}
    for name, listed in ids.items():
        if listed:
            name_of.setdefault(frozenset(listed), name)
    return {listed: name_of[listed] for listed in sorted(name_of, key=len, reverse=True)}


def _linked(lists: list[frozenset[str]], least_shared: float) -> Ints:
    """For lists from the longest down, a number that is equal for those that are linked."""
    links = [
        (first, second)
        for (first, longer), (second, shorter) in combinations(enumerate(lists), 2)
        if len(longer & shorter) >= least_shared * len(shorter)
    ]
    return connected_groups(len(lists), links)


def _apart(ours: frozenset[str], theirs: frozenset[str], name_of: Mapping[frozenset[str], str]) -> str:
    shared = len(ours & theirs)
    amount = f"only {shared:,} of {len(theirs):,} molecule ids are" if shared else "no molecule_id is"
    return (
        f"{amount} shared by {name_of[ours]} ({examples(sorted(ours - theirs))}) and {name_of[theirs]} "
        f"({examples(sorted(theirs - ours))}); ids are text and are compared exactly"
    )


def _loosely(molecule: str) -> str:
    """Without case, separators, leading zeros or a closing `.0`."""
    parts = re.findall(r"\d+|[^\d\s_.:-]+", re.sub(r"(?<=\d)\.0+(?=@|$)", "", molecule.casefold()))
    return " ".join(part.lstrip("0") for part in parts)


def _respelled(lists: list[frozenset[str]]) -> tuple[str, str] | None:
    """Two spellings of one id, such as `7` and `007`. A table that has both shows that they are two molecules."""
    every = frozenset().union(*lists)
    if every == lists[0]:
        return None
    spellings = defaultdict(list)
    for molecule in sorted(every):
        spellings[_loosely(molecule)].append(molecule)
    twins = (pair for alike in spellings.values() for pair in pairwise(alike))
    return next((pair for pair in twins if not any(listed.issuperset(pair) for listed in lists)), None)
