"""Dealing groups into folds of like size and like make-up."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, hstack

from casmi_spec.core.arrays import MOST_NUMBERS_UNBANDED, Floats, Ints, quartile_bands
from casmi_spec.core.errors import InputError
from casmi_spec.holdout.rows import labels
from casmi_spec.io.table import Table

_MOST_STRATA = 1000


def strata_of(table: Table, column: str) -> Ints:
    """A number for each row: one for each value of the column, or each quartile of many numbers."""
    coded = labels(table, column)
    if len(coded.values) > MOST_NUMBERS_UNBANDED:
        try:
            numbers = table.numbers(column) if not table.data[column].type.num_fields else None
        except InputError:
            numbers = None
        if numbers is not None:
            return quartile_bands(numbers)
    if len(coded.values) > _MOST_STRATA:
        raise InputError(
            f"{table.name}: column {column!r} has {len(coded.values):,} values, over the limit of "
            f"{_MOST_STRATA:,} strata; stratify by a coarser column"
        )
    return coded.codes


def cross_counts(first: Ints, second: Ints, size: int) -> csr_array:
    """How often each value of `first`, of which there are `size`, meets each value of `second`."""
    return csr_array((np.ones(len(first)), (first, second)), shape=(size, int(second.max(initial=0)) + 1))


def folds_of_groups(sizes: Ints, lot: Ints, group: Ints, strata: Iterable[Ints], folds: int) -> Ints:
    """A fold from 1 for each group. `sizes` and `lot` are by group; `group` and each of `strata` are by row."""
    counts = [
        csr_array(sizes[:, None].astype(float)),
        *(cross_counts(group, own, len(sizes)) for own in strata),
    ]
    shares = csr_array(hstack([chi_scaled(own) for own in counts]))
    return deal(shares, np.lexsort((lot, -shares.sum(axis=1))), folds)


def deal(shares: csr_array, order: Ints, folds: int) -> Ints:
    """A fold from 1 for each group: in turn, each goes where it least unbalances its strata.

    `shares` is groups by strata, scaled so that the squared differences between folds are what is to be kept low.
    Ties go to the last fold, so that a giant group does not become fold 1, the default holdout.
    """
    held = np.zeros((shares.shape[1], folds))
    fold = np.empty(shares.shape[0], dtype=np.int32)
    starts = shares.indptr.tolist()
    for turn, group in enumerate(order.tolist()):
        own = slice(starts[group], starts[group + 1])
        strata, amounts = shares.indices[own], shares.data[own]
        chosen = turn if turn < folds else (amounts @ held[strata]).argmin()
        held[strata, chosen] += amounts
        fold[group] = folds - chosen
    return fold


def chi_scaled(counts: csr_array) -> csr_array:
    """Counts under which every table weighs the same in `deal`, and a rare stratum is not drowned."""
    totals: Floats = np.maximum(counts.sum(axis=0), 1)
    return csr_array(counts / np.sqrt(totals * totals.sum()))


def imbalance(fold: Ints, stratum: Ints, folds: int) -> list[float]:
    """For each fold, the share of its rows that would have to change stratum to match the whole table."""
    counts = cross_counts(fold - 1, stratum, folds).toarray()
    gaps = counts / counts.sum(axis=1, keepdims=True) - counts.sum(axis=0) / counts.sum()
    return list((np.abs(gaps).sum(axis=1) / 2).tolist())
