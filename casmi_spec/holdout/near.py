"""MCES neighbours by parent structure, so that neither a counter-ion nor a deuterium label adds to a distance."""

from collections.abc import Sequence

import numpy as np

from casmi_spec.chem.neighbours import Link, NeighbourSearch, SearchEffort
from casmi_spec.chem.twins import parents
from casmi_spec.core.arrays import Bools, Ints, group_any, marked


class ParentSearch:
    """As `NeighbourSearch`. A mixture is as near as its nearest parent."""

    def __init__(self, texts: Sequence[str], threshold: float, seconds: float) -> None:
        found = parents(texts)
        self._owner = np.repeat(np.arange(len(texts)), [len(own) for own in found])
        self._search = NeighbourSearch([parent for own in found for parent in own], threshold, seconds)
        self.readable: Bools = group_any(self._owner, self._search.readable, len(texts))

    @property
    def effort(self) -> SearchEffort:
        return self._search.effort

    def _parents_of(self, structures: Ints) -> Ints:
        return np.flatnonzero(marked(structures, len(self.readable))[self._owner] & self._search.readable)

    def one_each(self, queries: Ints, library: Ints) -> dict[int, Link]:
        found: dict[int, Link] = {}
        for link in self._search.one_each(self._parents_of(queries), self._parents_of(library)).values():
            one, other = int(self._owner[link.one]), int(self._owner[link.other])
            found.setdefault(one, Link(one, other, link.at_most))
        return found

    def single_linkage(self, members: Ints, group: Ints) -> Ints:
        merged = group.copy()
        merged[self._owner] = self._search.single_linkage(self._parents_of(members), group[self._owner])
        return merged
