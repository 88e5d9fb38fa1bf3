"""Measured precursors, and the mass window that gates, the auditor and pools all use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from casmi_spec.chem.adducts import Adduct, adduct_readings
from casmi_spec.chem.masses import formula_mass
from casmi_spec.core.arrays import Array, Bools, Floats, Ints, run_starts
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.data.columns import labels_of
from casmi_spec.data.ions import SAME_ION_MZ, ions_of, require_modes_to_agree

# Ranges of mass only narrow a search, so they err wide. `holds` decides.
_SLACK = 1e-6


@dataclass(frozen=True)
class Precursors:
    """The ions that each molecule was measured as. A mass fits a molecule if it fits any one of them.

    Each array has a row for each molecule and a column for each ion, with NaN where a molecule has fewer.
    """

    mz: Floats
    copies: Floats
    shift: Floats
    charge: Floats
    unusable: dict[str, str]
    """For each molecule that has no usable ion, the reason."""

    @classmethod
    def of(cls, columns: Mapping[str, Array], ids: Sequence[str] | Array) -> "Precursors":
        if missing := [name for name in ("precursor_mz", "adduct") if name not in columns]:
            raise InputError(
                f"masses need {' and '.join(missing)} for each molecule; add that to the table in --molecules, "
                "because no adduct, such as [M+H]+, is ever assumed"
            )
        require_modes_to_agree(columns, lambda row: f"molecule {ids[row]!r}")
        formulas = labels_of(columns["formula"]) if "formula" in columns else [""] * len(ids)
        usable, unusable, doubted = [], {}, []
        for molecule, ions, formula in zip(ids, ions_of(columns), formulas, strict=True):
            read, problem = _read(ions)
            usable.append([ion for ion in read if _fits(formula, *ion)])
            if read and not usable[-1]:
                problem = f"its adduct and its formula {formula} do not give its precursor_mz"
            if len(usable[-1]) < len(read) or _disagree(read):
                doubted.append(molecule)
            if not usable[-1]:
                unusable[str(molecule)] = problem
        if doubted:
            log.warning(
                f"for {counted(len(doubted), 'molecule')} ({examples(doubted)}), a precursor_mz contradicts the "
                "formula or another precursor; check the adducts. An ion that contradicts the formula is not used"
            )
        values = np.full((len(usable), max(map(len, usable), default=0) or 1, 4), np.nan)
        for row, own in enumerate(usable):
            for column, (mz, adduct) in enumerate(own):
                values[row, column] = mz, adduct.copies, adduct.shift, abs(adduct.charge)
        return cls(values[..., 0], values[..., 1], values[..., 2], values[..., 3], unusable)

    def take(self, molecules: Bools, ids: Sequence[str] | Array) -> "Precursors":
        """`ids` are those of the molecules that are taken."""
        unusable = {molecule: self.unusable[molecule] for molecule in ids if molecule in self.unusable}
        mz, copies, shift, charge = (
            each[molecules] for each in (self.mz, self.copies, self.shift, self.charge)
        )
        return Precursors(mz, copies, shift, charge, unusable)

    def _errors(self, molecule: Ints, mass: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each ion in turn: the m/z that each neutral mass would give minus the measured m/z, and the latter."""
        for copies, shift, charge, mz in zip(
            self.copies.T, self.shift.T, self.charge.T, self.mz.T, strict=True
        ):
            yield (copies[molecule] * mass + shift[molecule]) / charge[molecule] - mz[molecule], mz[molecule]

    def nearest(self, molecule: Ints, mass: Floats) -> tuple[Floats, Floats]:
        """The error in m/z of each neutral mass against its molecule's nearest ion, and that ion's m/z."""
        errors = self._errors(molecule, mass)
        error, mz = next(errors)
        for other_error, other_mz in errors:
            nearer = np.abs(other_error) / other_mz < np.abs(error) / mz
            error, mz = np.where(nearer, other_error, error), np.where(nearer, other_mz, mz)
        return error, mz

    def error_ppm(self, molecule: Ints, mass: Floats) -> Floats:
        error, mz = self.nearest(molecule, mass)
        return error / mz * 1e6

    def holds(self, molecule: Ints, mass: Floats, ppm: float, floor_mda: float) -> Bools:
        """Whether each mass is in a window of its molecule. Nothing is excluded for want of a measurement."""
        inside: Bools = np.isnan(mass) | np.isnan(self.mz[molecule, 0])
        for error, mz in self._errors(molecule, mass):
            inside |= np.abs(error) <= window_width(mz, ppm, floor_mda)
        return inside

    def mass_ranges(self, ppm: float, floor_mda: float) -> tuple[Ints, Floats, Floats]:
        """The molecule and the ends of each range of neutral masses, by molecule. A molecule's never overlap."""
        width = window_width(self.mz, ppm, floor_mda) + _SLACK
        low, high = (((self.mz + side * width) * self.charge - self.shift) / self.copies for side in (-1, 1))
        order = np.argsort(low, axis=1)
        low = np.take_along_axis(low, order, axis=1)
        high = np.fmax.accumulate(np.take_along_axis(high, order, axis=1), axis=1)
        molecule, ion = np.nonzero(np.isfinite(low))
        low, high = low[molecule, ion], high[molecule, ion]
        starts = run_starts(molecule) | (low > np.roll(high, 1))
        return molecule[starts], low[starts], high[np.roll(starts, -1)]


def _read(ions: Sequence[tuple[float, str]]) -> tuple[list[tuple[float, Adduct]], str]:
    """The ions that can be used, and what is wrong with the last that cannot."""
    read, problem = [], ""
    for mz, notation in ions:
        if not 0 < mz < np.inf:
            problem = "it has no positive precursor_mz"
        elif not notation:
            problem = "it has no adduct"
        else:
            try:
                read += [(mz, adduct) for adduct in adduct_readings(notation)]
            except InputError as error:
                problem = str(error)
    return read, problem


@lru_cache(maxsize=2**14)
def _mass_of(formula: str) -> float:
    try:
        return formula_mass(formula)
    except InputError:
        return np.nan


def _fits(formula: str, mz: float, adduct: Adduct) -> bool:
    """True also where there is no formula to tell."""
    return not abs(adduct.mz_of(_mass_of(formula)) - mz) > SAME_ION_MZ


def _disagree(ions: Sequence[tuple[float, Adduct]]) -> bool:
    masses = [adduct.mass_of(mz) for mz, adduct in ions]
    return len(masses) > 1 and max(masses) - min(masses) > SAME_ION_MZ


def window_width(mz: Floats, ppm: float, floor_mda: float) -> Floats:
    """Half the window, in m/z."""
    return np.maximum(mz * ppm * 1e-6, floor_mda * 1e-3)
