"""Whole-array operations on rows that are sorted by group (nearly always, by molecule)."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

# A column with more distinct numbers than this is grouped by `quartile_bands`.
MOST_NUMBERS_UNBANDED = 12


def run_starts(*columns: Array) -> Bools:
    """True where any column differs from the row before."""
    starts = np.zeros(len(columns[0]), dtype=bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_numbers(*columns: Array) -> Ints:
    return np.cumsum(run_starts(*columns)) - 1


def positions(group: Ints) -> Ints:
    """Each row's place in its group, from 1."""
    index = np.arange(len(group))
    return index - np.maximum.accumulate(np.where(run_starts(group), index, 0)) + 1


def best_first(group: Ints, value: Array) -> Ints:
    """The stable order by group, then by falling value."""
    # One sort of complex numbers is several times faster than lexsort on rows already grouped.
    pairs = np.empty(len(group), dtype=np.complex128)
    pairs.real, pairs.imag = group, -value
    return np.argsort(pairs, kind="stable")


def mean_ranks(group: Ints, value: Array) -> Floats:
    """Ranks within groups of rows in best-first order; ties share their mean rank."""
    tie = run_numbers(group, value)
    ranks: Floats = (np.bincount(tie, positions(group)) / np.bincount(tie))[tie]
    return ranks


def ranks_within(group: Ints, values: Array) -> Floats:
    """From 1 for the largest value of each group, for rows in any order."""
    order = best_first(group, values)
    return scattered(order, mean_ranks(group[order], values[order]), len(order))


def group_sum(group: Ints, value: Array, size: int) -> Floats:
    return np.bincount(group, value, minlength=size).astype(float, copy=False)


def group_reduce(reduce: np.ufunc, group: Ints, value: Array, size: int, empty: float = np.nan) -> Floats:
    """`reduce` (such as np.maximum) over each group; `empty` for a group with no row."""
    reduced = np.full(size, empty, dtype=float)
    starts = np.flatnonzero(run_starts(group))
    if len(starts):
        reduced[group[starts]] = reduce.reduceat(value, starts)
    return reduced


def group_any(group: Ints, holds: Bools, size: int) -> Bools:
    return marked(group[holds], size)


def marked(index: Ints, size: int) -> Bools:
    mask = np.zeros(size, dtype=bool)
    mask[index] = True
    return mask


def scattered(index: Ints, value: Array | float, size: int, rest: float = 0.0) -> Floats:
    spread = np.full(size, rest, dtype=float)
    spread[index] = value
    return spread


def renumbering(keep: Bools) -> Ints:
    """For each kept row, its index once the others are gone."""
    return np.cumsum(keep, dtype=np.int32) - 1


def ratio(numerator: Array, denominator: Array, undefined: float = 0.0) -> Floats:
    result = np.full(np.broadcast(numerator, denominator).shape, undefined)
    np.divide(numerator, denominator, out=result, where=denominator != 0)
    return result


def quartile_bands(values: Floats) -> Ints:
    """0 to 3 by quartile, with equal values in one band; 4 for NaN."""
    edges = np.nanquantile(values, [0.25, 0.5, 0.75], method="lower")
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def stable_hashes(texts: Iterable[str], salt: object = "") -> Ints:
    """63-bit hashes that are the same in every process, on every machine."""
    prefix = f"{salt}\0"
    digests = b"".join(blake2b((prefix + text).encode(), digest_size=8).digest() for text in texts)
    hashes: Ints = (np.frombuffer(digests, dtype="<u8") >> np.uint64(1)).astype(np.int64)
    return hashes


def connected_groups(size: int, links: Iterable[tuple[int, int]]) -> Ints:
    """Label each of `size` items with the smallest item that links join it to."""
    parent = list(range(size))

    def root(item: int) -> int:
        while parent[item] != item:
            parent[item] = parent[parent[item]]
            item = parent[item]
        return item

    for first, second in links:
        low, high = sorted((root(first), root(second)))
        parent[high] = low
    return np.array([root(item) for item in range(size)], dtype=np.int64)
