"""Which structures are less than an MCES distance apart, asking the solver as rarely as possible.

A pair meets ever dearer tests until one settles it: counts, assignment, a quick and a thorough bracket, the
solver. Likely pairs go first, in rounds of growing size, and a pair that can no longer change the answer is
dropped. The rounds do not depend on the workers or the cache, so neither does the answer.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import Field

from casmi_spec.chem import mces
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Bools, Ints
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Record

_BRACKET = "casmi_spec.chem.mces_bracket:bracket_of"
_PAIRS_IN_A_BLOCK = 2**22
_FEWEST_QUERIES_IN_A_BLOCK = 128
_MOST_IN_A_ROUND = 1024

Queues = dict[int, Ints]
"""For each structure, those still to be compared with it, likeliest first."""


class Link(NamedTuple):
    one: int
    other: int
    at_most: float
    """Their distance is this or less; NaN if the solver ran out of time, which counts as near."""


class SearchEffort(Record):
    """How many pairs reached each test."""

    counts: int
    assignment: int
    bracket: int
    solver: int
    timed_out: int = Field(description="These count as near.")


class NeighbourSearch:
    """Among `texts`, which are named by their index. Pass only those that are `readable`."""

    def __init__(self, texts: Sequence[str], threshold: float, seconds: float = SOLVER_SECONDS) -> None:
        mces.require_mces(threshold, seconds)
        from casmi_spec.chem.mces_bounds import Bounds

        self._texts, self._threshold, self._seconds = texts, float(threshold), seconds
        self._bounds = Bounds(texts)
        self._reached = dict.fromkeys(SearchEffort.model_fields, 0)
        self.readable = self._bounds.readable

    @property
    def effort(self) -> SearchEffort:
        return SearchEffort(**self._reached)

    def one_each(self, queries: Ints, library: Ints) -> dict[int, Link]:
        """For each query that has a neighbour in the library, the first found; it need not be the nearest."""
        found: dict[int, Link] = {}
        for link in self._links(queries, library, lambda one, others: np.full(len(others), one not in found)):
            found.setdefault(link.one, link)
        return found

    def single_linkage(self, members: Ints, group: Ints) -> Ints:
        """`group`, a label for each text, with the groups of any two near members merged."""
        group = group.copy()

        def matters(one: int, others: Ints) -> Bools:
            apart: Bools = (others < one) & (group[others] != group[one])
            return apart

        for one, other, _ in self._links(members, members, matters):
            low, high = sorted((group[one], group[other]))
            group[group == high] = low
        return group

    def _links(self, queries: Ints, library: Ints, matters: Callable[[int, Ints], Bools]) -> Iterator[Link]:
        """`matters` is asked afresh in each round, so it can take account of the links given so far."""

        def possible(one: int) -> Ints:
            bound = self._bounds.by_counts(one, library, self._threshold)
            near = np.flatnonzero(bound < self._threshold)
            return library[near[np.argsort(bound[near], kind="stable")]]

        tests = self._assigned_and_bracketed, partial(self._bracketed, thorough=True), self._solved
        self._reached["counts"] += len(queries) * len(library)
        size = max(_FEWEST_QUERIES_IN_A_BLOCK, _PAIRS_IN_A_BLOCK // max(len(library), 1))
        with progress("MCES neighbours", len(queries)) as advance:
            for start in range(0, len(queries), size):
                block = queries[start : start + size].tolist()
                queues = {one: possible(one) for one in block}
                for test in tests:
                    unsettled = defaultdict(list)
                    for batch in _rounds(queues, matters):
                        for link in test(batch):
                            if link.at_most >= self._threshold:
                                unsettled[link.one].append((link.at_most, link.other))
                            else:
                                yield link
                    queues = {
                        one: np.array([other for _, other in sorted(own)]) for one, own in unsettled.items()
                    }
                advance(len(block))

    def _assigned_and_bracketed(self, batch: Queues) -> list[Link]:
        self._reached["assignment"] += sum(map(len, batch.values()))
        left = {
            one: others[self._bounds.by_assignment(one, others) < self._threshold]
            for one, others in batch.items()
        }
        self._reached["bracket"] += sum(map(len, left.values()))
        return self._bracketed(left, thorough=False)

    def _bracketed(self, batch: Queues, *, thorough: bool) -> list[Link]:
        """The pairs that no lower bound rules out, each with an upper bound."""
        pairs = [(one, other) for one, others in batch.items() for other in others.tolist()]
        task = Task("MCES bounds", _BRACKET, 0.02 if thorough else 5e-4, (self._threshold, thorough))
        texts = [mces.pair_text(self._texts[one], self._texts[other]) for one, other in pairs]
        known = compute(task, texts)
        brackets = (map(float, known[text].split()) for text in texts)
        return [
            Link(*pair, high)
            for pair, (low, high) in zip(pairs, brackets, strict=True)
            if low < self._threshold
        ]

    def _solved(self, batch: Queues) -> list[Link]:
        """The near pairs, and after them those that timed out."""
        pairs = [(one, other) for one, others in batch.items() for other in others.tolist()]
        texts = [(self._texts[one], self._texts[other]) for one, other in pairs]
        found = mces.distances(texts, self._threshold, seconds=self._seconds)
        links = [Link(*pair, distance) for pair, distance in zip(pairs, found, strict=True)]
        timed_out = [link for link in links if math.isnan(link.at_most)]
        self._reached["solver"] += len(pairs)
        self._reached["timed_out"] += len(timed_out)
        return [link for link in links if link.at_most < self._threshold] + timed_out


def _rounds(queues: Queues, matters: Callable[[int, Ints], Bools]) -> Iterator[Queues]:
    size = 1
    while queues := {
        one: left for one, others in queues.items() if len(left := others[matters(one, others)])
    }:
        yield {one: others[:size] for one, others in queues.items()}
        queues = {one: others[size:] for one, others in queues.items()}
        size = min(2 * size, _MOST_IN_A_ROUND)
