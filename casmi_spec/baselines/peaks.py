"""Cleaning and merging spectra, in the same way for queries and for the library."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from ms_entropy import clean_spectrum

from casmi_spec.chem.adducts import Adduct, parse_adduct
from casmi_spec.core.arrays import Array, Floats

Spectrum = Array
"""Rows of m/z and intensity, in order of m/z."""

# What is left of the precursor says nothing about the structure.
_BELOW_PRECURSOR = 1.6
_METALS = frozenset({"Li", "Na", "K", "Rb", "Cs", "Ag"})


def cleaned(peaks: Array, precursor_mz: float, noise: float, most: int, spacing: float = 0.05) -> Spectrum:
    """Up to `most` peaks that reach `noise` times the highest, at least `spacing` apart and summing to 1."""
    # ms_entropy reads a limit below zero as no limit.
    highest = max(precursor_mz - _BELOW_PRECURSOR, 1e-3)
    kept = clean_spectrum(
        peaks, max_mz=highest, noise_threshold=noise, min_ms2_difference_in_da=spacing, max_peak_num=most
    )
    return np.asarray(kept).reshape(-1, 2)


def single(peaks: Array, precursor_mz: float) -> Spectrum:
    """One spectrum as the `library` channel compares it."""
    return cleaned(peaks, precursor_mz, 0.01, 100)


def weighted(spectra: Sequence[Spectrum]) -> Array:
    """The peaks of all the spectra as entropy similarity weighs them, which is done once and not for every pair.

    They equal those of ms_entropy's `apply_weight_to_intensity`, which takes ten times as long on a library.
    """
    peaks, sizes = np.concatenate(spectra), np.array([len(each) for each in spectra])
    starts = np.cumsum(sizes) - sizes
    for size in set(sizes.tolist()) - {0}:
        rows = starts[sizes == size, None] + np.arange(size)
        intensity = peaks[rows, 1]
        entropy = -(intensity * np.log(intensity)).sum(axis=1, keepdims=True)
        flattened = intensity ** (0.25 + 0.25 * entropy)
        peaks[rows, 1] = np.where(entropy < 3, flattened / flattened.sum(axis=1, keepdims=True), intensity)
    return peaks


def stacked(spectra: Sequence[Array]) -> Array:
    """The peaks of several spectra, each relative to its own highest, in an order that is theirs alone."""
    peaks, sizes = np.concatenate(spectra, dtype=float), np.array([len(each) for each in spectra])
    peaks[:, 1] /= np.repeat(np.maximum.reduceat(peaks[:, 1], np.cumsum(sizes) - sizes), sizes)
    return peaks[np.lexsort(peaks.T[::-1])].astype(np.float32)


def merged(spectra: Sequence[Array], reference: float) -> Spectrum:
    """The spectra of one ion as the `neighbours` channel compares them."""
    return cleaned(stacked(spectra), reference, 0.002, 60)


@cache
def protonated(mode: int) -> Adduct:
    return parse_adduct("[M+H]+" if mode > 0 else "[M-H]-")


def fragmenting_ion(adduct: Adduct) -> Adduct:
    """The ion that neutral losses are counted from.

    A metal stays on the fragments. Ammonia, water, an acid or a second molecule leaves first, and what breaks
    then is the ion with one proton more or less.
    """
    if abs(adduct.charge) == 1 and (not adduct.atoms or not _METALS.isdisjoint(dict(adduct.atoms))):
        return Adduct(1, adduct.atoms, adduct.charge)
    return protonated(adduct.charge)


def reference_mz(precursor_mz: Floats, adduct: Adduct) -> Floats:
    """The m/z of the fragmenting ion."""
    return adduct.mass_of(precursor_mz) + fragmenting_ion(adduct).shift
