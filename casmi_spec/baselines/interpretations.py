"""What a molecule's spectra may be ions of. Where they name no adduct, each adduct that could be meant is tried."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from casmi_spec.baselines import peaks
from casmi_spec.chem.adducts import Adduct, parse_adduct
from casmi_spec.core.arrays import Array, Floats

# The adducts of the contest, with the commonest of each ion mode first.
_ADDUCTS = {
    1: ("[M+H]+", "[M+Na]+", "[M+NH4]+", "[M-H2O+H]+", "[M+K]+", "[M-2H2O+H]+"),
    -1: ("[M-H]-", "[M+CH2O2-H]-", "[M+Cl]-", "[M-H2O-H]-"),
}
_RARER_WEIGHT = 0.5
SAME_MOLECULE_DA = 0.5
# Two precursors that are an adduct apart by chance must not pass for one molecule.
_SAME_BY_ANOTHER_ADDUCT_DA = 0.02


@dataclass(frozen=True)
class QuerySpectrum:
    precursor_mz: float
    peaks: Array
    adducts: tuple[str, ...]
    """Those that it may have, the likeliest first."""
    is_stated: bool

    def mass_as(self, adduct: str) -> float:
        return parse_adduct(adduct).mass_of(self.precursor_mz)

    def adduct_nearest(self, mass: float) -> str:
        return min(self.adducts, key=lambda adduct: abs(self.mass_as(adduct) - mass))


@dataclass(frozen=True)
class QueryIon:
    """A molecule's spectra of one adduct."""

    adduct: Adduct
    notation: str
    is_stated: bool
    precursor_mz: Floats
    spectra: list[Array]

    @property
    def reference_mz(self) -> float:
        return float(median(peaks.reference_mz(self.precursor_mz, self.adduct).tolist()))


@dataclass(frozen=True)
class Interpretation:
    """A molecule's spectra, with one adduct chosen for each."""

    name: str
    """The molecule's id for its likeliest interpretation, and a name of its own for each other."""
    weight: float
    """What its candidates' scores are multiplied by."""
    masses: list[float]
    """The neutral mass that each spectrum then has."""
    ions: list[QueryIon]


def possible_adducts(mode: int, n_charges: int, given: str | None) -> tuple[str, ...]:
    """For a spectrum that names none. The user's adduct is the only one wherever it fits the mode and charge."""
    if given is not None and (not mode or parse_adduct(given).charge == mode * n_charges):
        return (given,)
    if mode and n_charges > 1:
        sign = "+" if mode > 0 else "-"
        return (f"[M{sign}{n_charges}H]{n_charges}{sign}",)
    return _ADDUCTS.get(mode, ())


def interpretations_of(molecule: str, spectra: Sequence[QuerySpectrum]) -> list[Interpretation]:
    """Each way to give the spectra of unknown adduct the same neutral mass as the rest, the likeliest first.

    If there is none, each spectrum keeps its likeliest adduct, and their masses differ.
    """
    anchor = min(spectra, key=lambda each: (len(each.adducts), each.precursor_mz, each.adducts))
    found: list[Interpretation] = []
    for adduct in anchor.adducts:
        mass = anchor.mass_as(adduct)
        chosen = [(each, each.adduct_nearest(mass)) for each in spectra]
        all_likeliest = all(own == each.adducts[0] for each, own in chosen)
        if all(
            abs(each.mass_as(own) - mass)
            <= (SAME_MOLECULE_DA if own == adduct or all_likeliest else _SAME_BY_ANOTHER_ADDUCT_DA)
            for each, own in chosen
            if len(each.adducts) > 1
        ):
            name, weight = (f"{molecule} as {adduct}", _RARER_WEIGHT) if found else (molecule, 1.0)
            found.append(_interpretation(name, weight, chosen))
    return found or [_interpretation(molecule, 1.0, [(each, each.adducts[0]) for each in spectra])]


def _interpretation(name: str, weight: float, chosen: Sequence[tuple[QuerySpectrum, str]]) -> Interpretation:
    return Interpretation(name, weight, [each.mass_as(own) for each, own in chosen], _ions(chosen))


def _ions(chosen: Sequence[tuple[QuerySpectrum, str]]) -> list[QueryIon]:
    spectra: dict[Adduct, list[QuerySpectrum]] = defaultdict(list)
    notations = {parse_adduct(notation): notation for _, notation in chosen}
    for spectrum, notation in chosen:
        spectra[parse_adduct(notation)].append(spectrum)
    return [
        QueryIon(
            adduct,
            notations[adduct],
            all(each.is_stated for each in own),
            np.array([each.precursor_mz for each in own]),
            [each.peaks for each in own],
        )
        for adduct, own in sorted(spectra.items(), key=lambda item: repr(item[0]))
    ]
