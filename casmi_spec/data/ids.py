"""Checking that tables call the same molecules by the same ids."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations, pairwise

from casmi_spec.core.arrays import connected_groups
from casmi_spec.core.errors import InputError, examples

# Of the shorter list, so that a library with hits for a few molecules agrees with an engine that has them all.
LEAST_SHARED = 0.2
_REMEDY = "make them agree (`casmi-spec import` maps ids with --id-pattern)"


def require_agreeing_ids(ids: Mapping[str, Collection[str]], remedy: str = _REMEDY) -> None:
    """`ids` is by a name for messages. Every list must be linked to the rest by lists that share many ids."""
    sets = {name: frozenset(listed) for name, listed in ids.items() if listed}
    # The longest list comes first, and a list that equals an earlier one adds nothing.
    longest_first = sorted(sets, key=lambda name: -len(sets[name]))
    name_of = {sets[name]: name for name in reversed(longest_first)}
    lists = sorted(name_of, key=lambda listed: longest_first.index(name_of[listed]))
    if len(lists) < 2:
        return
    links = [
        (first, second)
        for (first, longer), (second, shorter) in combinations(enumerate(lists), 2)
        if len(longer & shorter) >= LEAST_SHARED * len(shorter)
    ]
    group = connected_groups(len(lists), links)
    if group.any():
        raise InputError(f"{_apart(lists[0], lists[int(group.argmax())], name_of)}, so {remedy}")
    if twins := _respelled(lists):
        first, second = (
            f"{each!r} in {next(name_of[listed] for listed in lists if each in listed)}" for each in twins
        )
        raise InputError(
            f"the molecule_id {first} looks like {second}, but ids are text and are compared exactly, so {remedy}"
        )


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
