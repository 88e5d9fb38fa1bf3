"""What was measured in each row of a table of spectra, and which rows cannot be used."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from casmi_spec.baselines.result import SkippedSpectra, SpectrumCounts
from casmi_spec.chem.adducts import mode_of_adduct, mode_of_word
from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.core.errors import InputError
from casmi_spec.data.spectra import INTENSITIES, MZS, SPECTRUM_SPELLINGS, Peaks, peaks_of
from casmi_spec.io.arrow import Coded
from casmi_spec.io.layout import Layout
from casmi_spec.io.table import Table

_HIGHEST_MZ = 100_000
# ms_entropy holds peaks in single precision.
_LEAST_SIZE, _GREATEST_SIZE = 1e-20, 1e30


def layout_with(column: str) -> Layout:
    optional = ("spectrum_id", "adduct", "ionization_mode", "charge", "ms_level")
    return Layout((column, "precursor_mz", MZS, INTENSITIES), optional, SPECTRUM_SPELLINGS)


@dataclass
class Tally:
    n_used: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)

    def usable(self, table: Table, faults: dict[str, Bools], among: Bools) -> Bools:
        """The rows that have none of the faults. Each other row is counted under its first."""
        for reason, faulty in faults.items():
            if len(rows := np.flatnonzero(faulty & among)):
                self.counts[reason] += len(rows)
                self.first.setdefault(reason, table.where(rows[0]))
                among = among & ~faulty
        self.n_used += int(among.sum())
        return among

    def total(self, name: str) -> SpectrumCounts:
        skipped = [
            SkippedSpectra(reason=why, count=n, first=self.first[why]) for why, n in self.counts.items()
        ]
        if skipped and not self.n_used:
            reasons = "; ".join(
                f"{each.count:,} with {each.reason}, from {each.first} on" for each in skipped
            )
            raise InputError(f"{name}: has no usable spectrum ({reasons}); correct them")
        return SpectrumCounts(n_used=self.n_used, n_skipped=self.counts.total(), skipped=skipped)


@dataclass(frozen=True)
class Measurements:
    precursor_mz: Floats
    adduct: Coded
    mode: Ints
    """1 for positive ions, -1 for negative ones, and 0 where nothing says which."""
    n_charges: Ints
    """As the field `charge` states it, or else 1."""
    peaks: Peaks
    faults: dict[str, Bools]

    @classmethod
    def of(cls, table: Table) -> "Measurements":
        def read(column: str, meaning: Callable[[str], int]) -> Ints:
            cells = text_of(table, column)
            return np.array([meaning(text) for text in cells.distinct()], dtype=np.int8)[cells.codes]

        mz, peaks = table.numbers("precursor_mz"), peaks_of(table)
        by_adduct, by_word = read("adduct", mode_of_adduct), read("ionization_mode", mode_of_word)
        charge = read("charge", _charge_of)
        # Some programs write a charge without a sign in both modes, so it counts least.
        mode = np.select([by_adduct != 0, by_word != 0], [by_adduct, by_word], np.sign(charge))
        row = np.repeat(np.arange(len(table)), np.diff(peaks.offsets))
        size = np.bincount(row, peaks.intensity * peaks.mz, len(table))
        faults = {
            "MS level 1": read("ms_level", lambda text: text.upper() in ("1", "MS1", "MS")) > 0,
            "no usable precursor m/z": ~((mz > 0) & (mz < _HIGHEST_MZ)),
            "no readable peaks": ~((size > _LEAST_SIZE) & (size < _GREATEST_SIZE)),
            "an adduct that contradicts the ion mode": by_adduct * by_word < 0,
        }
        return cls(mz, text_of(table, "adduct"), mode, np.maximum(np.abs(charge), 1), peaks, faults)


def text_of(table: Table, column: str) -> Coded:
    return table.text_or_empty(column) if column in table else Coded.constant("", len(table))


def _charge_of(text: str) -> int:
    """From `2+`, `-1` or `1`; 0 if it is none of these."""
    match = re.fullmatch(r"[+-]?(\d)(?:\.0)?[+-]?", text)
    if not match:
        return 0
    return -int(match[1]) if "-" in text else int(match[1])
