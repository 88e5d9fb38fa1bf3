"""What each rule of a traced run did to the candidates of one molecule."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from casmi_spec.core.arrays import Bools
from casmi_spec.policy.engine import Run
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.search import Search


def moves_of(molecule: int, search: Search, done: Run) -> dict[int, list[str]]:
    """By candidate, in the order in which the rules acted."""
    moves = defaultdict(list)
    before: Search | Lists = search
    for name, after in done.steps:
        if isinstance(after, Search) and isinstance(before, Search):
            for index, change in _gate_changes(molecule, before, after):
                moves[index].append(f"{name}: {change}")
        elif isinstance(after, Lists):
            start = before if isinstance(before, Lists) else Lists.ranked(before, after.scores)
            old, new = start.slot_of_candidates(), after.slot_of_candidates()
            cause = name if isinstance(before, Lists) else "earliest slots"
            for index in _each(molecule, search, (old != new) & (np.minimum(old, new) <= search.cutoff)):
                moves[index].append(f"{cause}: {old[index]} to {new[index]}")
        before = after
    return moves


def _each(molecule: int, search: Search, changed: Bools) -> list[int]:
    return list(np.flatnonzero(changed & (search.pool.molecule == molecule)).tolist())


def _gate_changes(molecule: int, before: Search, after: Search) -> Iterator[tuple[int, str]]:
    def each(changed: Bools) -> list[int]:
        return _each(molecule, before, changed)

    yield from ((index, "removed") for index in each(before.admitted & ~after.admitted))
    for old, new in zip(before.channels, after.channels, strict=True):
        listed = after.listed_by([new])
        yield from (
            (index, f"{old.name} dropped")
            for index in each(before.listed_by([old]) & ~listed & after.admitted)
        )
        if old.weight[molecule] != new.weight[molecule]:
            yield from ((index, f"{old.name} weighs {new.weight[molecule]:g}") for index in each(listed))
    if after.earliest is not None:
        later = after.earliest != (0 if before.earliest is None else before.earliest)
        yield from ((index, f"not before slot {after.earliest[index]}") for index in each(later))
    if after.boost is not None:
        added = after.boost - (0 if before.boost is None else before.boost)
        yield from ((index, f"{added[index]:+.3g}") for index in each(added != 0))
