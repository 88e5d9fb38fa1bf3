"""The `fragments` score: the share of a spectrum that pieces of a structure explain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.baselines import peaks
from casmi_spec.baselines.interpretations import QueryIon
from casmi_spec.chem.fragments import HYDROGEN, MICRODALTONS, Cuts, Pieces, pieces_of
from casmi_spec.core.arrays import Floats, Ints, positions, run_starts

_MOST_PEAKS = 40
_MOVES = np.arange(-3, 4)
# In tenths, like the costs of bonds. A peak counts for exp(-cost / 10) of its weight.
_MOVE_COST, _RADICAL_COST = 5, 5
_SPREAD_DA, _SPREAD_PPM, _SPREADS_TOLERATED = 0.004, 8, 2.5
_PIECES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Targets:
    """Each mass that a piece could have to explain one of an ion's peaks, in rising order."""

    mass: Floats
    peak: Ints
    moved: Ints
    """The hydrogens that the piece must gain, beyond those that it is expected to."""
    spread: Floats
    weight: Floats
    """For each peak; together 1."""

    @classmethod
    def of(cls, ion: QueryIon) -> "Targets":
        # An ion that has lost water is lighter than the ion that losses are counted from.
        heaviest = min(ion.reference_mz, ion.precursor_mz.min() * abs(ion.adduct.charge))
        spectrum = peaks.cleaned(peaks.stacked(ion.spectra), heaviest, 0.001, _MOST_PEAKS, 0.01)
        mz, intensity = spectrum.astype(float).T
        carriers = {peaks.protonated(ion.adduct.charge).shift, peaks.fragmenting_ion(ion.adduct).shift}
        peak, moved, carrier = (
            each.ravel() for each in np.meshgrid(np.arange(len(mz)), _MOVES, sorted(carriers))
        )
        mass = mz[peak] - carrier - moved * HYDROGEN / MICRODALTONS
        order, weight = np.argsort(mass), np.sqrt(intensity * mz)
        spread = np.maximum(_SPREAD_DA, mz[peak] * _SPREAD_PPM * 1e-6)
        return cls(mass[order], peak[order], moved[order], spread[order], weight / weight.sum())

    def explained(self, pieces: Pieces, n_structures: int) -> Floats:
        """Each peak counts as much as the likeliest piece that explains it."""
        mass = (pieces.mass + pieces.gain * HYDROGEN) / MICRODALTONS
        reach = _SPREADS_TOLERATED * self.spread.max(initial=0)
        first = np.searchsorted(self.mass + reach, mass)
        near = np.flatnonzero(np.append(self.mass - reach, np.inf)[first] <= mass)
        piece = np.repeat(near, np.searchsorted(self.mass - reach, mass[near], "right") - first[near])
        target = first[piece] + positions(piece) - 1
        error, moved = (self.mass[target] - mass[piece]) / self.spread[target], self.moved[target]
        is_radical = (moved + pieces.gain[piece] + pieces.orders[piece]) % 2
        cost = pieces.cost[piece] + _MOVE_COST * np.abs(moved) + _RADICAL_COST * is_radical
        credit = np.where(np.abs(error) <= _SPREADS_TOLERATED, np.exp(-cost / 10 - error**2 / 2), 0)
        best = np.zeros(n_structures * len(self.weight))
        np.maximum.at(best, pieces.structure[piece] * len(self.weight) + self.peak[target], credit)
        explained: Floats = (best.reshape(n_structures, len(self.weight)) * self.weight).sum(axis=1)
        return explained


def fragment_scores(structures: Sequence[Cuts], ions: Sequence[Targets]) -> list[float]:
    """The mean over the molecule's ions that have fragment peaks."""
    ions = [ion for ion in ions if len(ion.weight)]
    if not (structures and ions):
        return [0.0] * len(structures)
    starts = np.flatnonzero(
        run_starts(np.cumsum([each.n_pieces for each in structures]) // _PIECES_AT_ONCE)
    ).tolist()
    scores: list[float] = []
    for start, stop in zip(starts, [*starts[1:], len(structures)], strict=True):
        pieces = pieces_of(structures[start:stop])
        scores += np.mean([ion.explained(pieces, stop - start) for ion in ions], axis=0).tolist()
    return scores
