"""Measured precursors, and the mass window that gates, the auditor and pools all use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.chem.masses import Adduct, parse_adduct
from casmi_spec.core.arrays import Array, Bools, Floats, Ints
from casmi_spec.core.errors import InputError


@dataclass(frozen=True)
class Precursors:
    """One value a molecule; NaN where its m/z or adduct is not given."""

    mz: Floats
    copies: Floats
    shift: Floats
    charge: Floats

    @classmethod
    def of(cls, columns: Mapping[str, Array], ids: Sequence[str] | Array) -> "Precursors":
        if missing := [name for name in ("precursor_mz", "adduct") if name not in columns]:
            raise InputError(
                f"masses need {' and '.join(missing)} for each molecule; give them in --molecules"
            )
        adducts = []
        for molecule, notation in zip(ids, columns["adduct"], strict=True):
            try:
                adduct: Adduct | None = (
                    parse_adduct(notation) if isinstance(notation, str) and notation else None
                )
            except InputError as error:
                raise InputError(f"molecule {molecule!r}: {error}") from None
            adducts.append((adduct.copies, adduct.shift, abs(adduct.charge)) if adduct else (np.nan,) * 3)
        return cls(columns["precursor_mz"], *np.array(adducts, dtype=float).reshape(-1, 3).T)

    def error(self, molecule: Ints, mass: Floats) -> Floats:
        """The m/z that each neutral mass would give as its molecule's adduct, minus the measured m/z."""
        return (self.copies[molecule] * mass + self.shift[molecule]) / self.charge[molecule] - self.mz[
            molecule
        ]

    def neutral_mass(self, offset: Floats | float = 0.0) -> Floats:
        """The neutral mass whose ion lies `offset` above each precursor."""
        return ((self.mz + offset) * self.charge - self.shift) / self.copies


def window_width(mz: Floats, ppm: float, floor_mda: float) -> Floats:
    """Half the window, in m/z."""
    return np.maximum(mz * ppm * 1e-6, floor_mda * 1e-3)


def within_window(error: Floats, mz: Floats, ppm: float, floor_mda: float) -> Bools:
    """An unknown error counts as inside: nothing is excluded for want of a measurement."""
    return ~(np.abs(error) > window_width(mz, ppm, floor_mda))
