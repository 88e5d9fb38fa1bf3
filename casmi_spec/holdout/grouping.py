"""The groups of structures that a split never divides."""

from typing import Literal

import numpy as np

from casmi_spec.chem.neighbours import SearchEffort
from casmi_spec.chem.scaffold import NO_RING, scaffolds
from casmi_spec.core.arrays import Ints, connected_groups
from casmi_spec.holdout.near import ParentSearch

By = Literal["key", "scaffold", "mces"]


def groups_of(
    texts: list[str], twin: Ints, by: By, mces: float | None, seconds: float
) -> tuple[Ints, SearchEffort | None]:
    """For each readable text, the first text of its group. Twins are in one group, whatever their scaffolds."""
    members = np.flatnonzero(twin >= 0)
    if mces is not None:
        search = ParentSearch(texts, mces, seconds)
        return search.single_linkage(members, twin), search.effort
    if by == "key":
        return twin, None
    scaffold = scaffolds(texts)
    first: dict[str, int] = {}
    links = [(index, int(twin[index])) for index in members.tolist()]
    links += [
        (index, first.setdefault(scaffold[texts[index]], index))
        for index in members.tolist()
        if scaffold[texts[index]] != NO_RING
    ]
    return connected_groups(len(texts), links), None
