"""Keeping some of a held-out molecule's spectra out of the queries, so that class 1 has something to find."""

from dataclasses import dataclass

import numpy as np

from casmi_spec.core.arrays import (
    Bools,
    Floats,
    Ints,
    marked,
    positions,
    run_numbers,
    run_starts,
    stable_hashes,
)
from casmi_spec.holdout.copies import distinct_spectra
from casmi_spec.holdout.rows import labels
from casmi_spec.io.source import Source
from casmi_spec.io.table import Table

COLUMNS_READ = ("precursor_mz", "adduct", "instrument_type")


@dataclass(frozen=True)
class FoldSpectra:
    """The rows of the held-out fold."""

    table: Table
    molecule: Ints
    lot: Ints
    """A random number for each row, drawn from what is known of it and not from its place."""
    spectrum: Ints
    """For each row, the row with the lowest lot among those of its molecule that are copies of it."""

    @classmethod
    def of(cls, source: Source, table: Table, in_fold: Bools, molecule: Ints, seed: int) -> "FoldSpectra":
        first_copy, peaks = distinct_spectra(source, in_fold, molecule)
        rows = table.rows(np.flatnonzero(in_fold))
        lot = _lots(rows, peaks, seed)
        order = np.lexsort((lot, first_copy))
        spectrum = np.empty(len(order), np.int64)
        spectrum[order] = order[run_starts(first_copy[order])][run_numbers(first_copy[order])]
        return cls(rows, molecule, lot, spectrum if _holds_spectra(rows, peaks) else _firsts(molecule))

    def some_of_each(self, seed: int) -> Bools:
        """For each molecule and adduct: one instrument's spectra if there are several, and else half of them."""
        adduct, instrument = (self._lots_of(column, seed) for column in ("adduct", "instrument_type"))
        instrument = instrument * (2 * self.molecule + 1)
        rows = np.unique(self.spectrum)
        rows = rows[np.lexsort((self.lot[rows], instrument[rows], adduct[rows], self.molecule[rows]))]
        ion = run_numbers(self.molecule[rows], adduct[rows])
        first = instrument[rows] == instrument[rows][run_starts(ion)][ion]
        alone = np.bincount(ion, ~first)[ion] == 0
        chosen = marked(rows[first & (~alone | (positions(ion) % 2 == 1))], len(self.lot))[self.spectrum]
        return self.leaving_one(chosen)

    def leaving_one(self, chosen: Bools, precious: Bools | None = None) -> Bools:
        """Where all of a molecule's several spectra are chosen, the last is dropped, and `precious` ones last."""
        taken = marked(self.spectrum[chosen], len(chosen))
        rows = np.unique(self.spectrum)
        spare = np.zeros(len(rows)) if precious is None else ~precious[rows]
        rows = rows[np.lexsort((self.lot[rows], spare, self.molecule[rows]))]
        group = run_numbers(self.molecule[rows])
        size = np.bincount(group)
        exhausted = (np.bincount(group, taken[rows]) == size) & (size > 1)
        return chosen & ~marked(rows[np.cumsum(size)[exhausted] - 1], len(chosen))[self.spectrum]

    def _lots_of(self, column: str, seed: int) -> Ints:
        if column not in self.table:
            return np.zeros(len(self.lot), np.int64)
        coded = labels(self.table, column)
        return stable_hashes(coded.distinct(), seed)[coded.codes]


def _holds_spectra(table: Table, peaks: Floats) -> bool:
    return bool(peaks.any()) or "spectrum_id" in table or "precursor_mz" in table


def _firsts(molecule: Ints) -> Ints:
    """In a table of structures, a molecule's rows are one thing, and there is nothing to keep back."""
    _, first, own = np.unique(molecule, return_index=True, return_inverse=True)
    return first[own]


def _lots(table: Table, peaks: Floats, seed: int) -> Ints:
    has_ids = "spectrum_id" in table
    lot = np.zeros(len(table), np.int64) if has_ids else stable_hashes(map(repr, peaks.tolist()), seed)
    for column in ("spectrum_id", "smiles") if has_ids else table.data.column_names:
        coded = labels(table, column)
        lot = lot * 31 + stable_hashes(coded.distinct(), f"{seed} {column}")[coded.codes]
    return lot
