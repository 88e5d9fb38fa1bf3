"""Copies of a spectrum. Libraries take spectra from each other under new ids, often rounded or rescaled."""

from collections.abc import Iterator

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, connected_groups, group_reduce, group_sum, ratio
from casmi_spec.data.spectra import INTENSITIES, MZS, SPECTRUM_SPELLINGS, Peaks, peaks_of, stream_spectra
from casmi_spec.io.layout import Layout
from casmi_spec.io.source import Source

# Enough for m/z rounded to three decimals, and intensities to a whole percent of the base peak.
_MZ_TOLERANCE = 0.001
_INTENSITY_TOLERANCE = 0.006
_MOST_MZ = 10_000
_LAYOUT = Layout(("smiles",), (MZS, INTENSITIES), SPECTRUM_SPELLINGS)


def peaks_in(source: Source, rows: Bools) -> Iterator[tuple[Ints, Peaks]]:
    """The marked rows' numbers and peaks, a piece at a time; nothing from a table that has no peaks."""
    start = 0
    for piece in stream_spectra(source, _LAYOUT):
        own = np.flatnonzero(rows[start : start + len(piece)])
        if len(own) and MZS in piece and INTENSITIES in piece:
            yield start + own, peaks_of(piece if len(own) == len(piece) else piece.rows(own))
        start += len(piece)


def gathered(source: Source, rows: Bools) -> tuple[Ints, Peaks]:
    """The same, all at once."""
    pieces = list(peaks_in(source, rows)) if rows.any() else []
    sizes = np.concatenate([[0], *(np.diff(peaks.offsets) for _, peaks in pieces)])
    return np.concatenate([np.zeros(0, np.int64), *(own for own, _ in pieces)]), Peaks(
        np.cumsum(sizes),
        np.concatenate([[], *(peaks.mz for _, peaks in pieces)]),
        np.concatenate([[], *(peaks.intensity for _, peaks in pieces)]),
    )


def _summary(peaks: Peaks) -> tuple[Floats, Floats]:
    """Two numbers that are nearly equal for copies: the count of peaks with their mean m/z, and the mean height."""
    sizes = np.diff(peaks.offsets)
    row = np.repeat(np.arange(len(sizes)), sizes)
    place = sizes * _MOST_MZ + ratio(group_sum(row, peaks.mz, len(sizes)), sizes)
    tallest = group_reduce(np.maximum, row, peaks.intensity, len(sizes), 0)
    return place, ratio(group_sum(row, peaks.intensity, len(sizes)), sizes * tallest)


def _are_copies(one: Floats, other: Floats) -> bool:
    if len(one) != len(other) or not len(one):
        return False
    one, other = (peaks[np.argsort(peaks[:, 0], kind="stable")] for peaks in (one, other))
    heights = [ratio(peaks[:, 1], peaks[:, 1].max()) for peaks in (one, other)]
    same_mz = np.abs(one[:, 0] - other[:, 0]).max() <= _MZ_TOLERANCE
    return bool(same_mz and np.abs(heights[0] - heights[1]).max() <= _INTENSITY_TOLERANCE)


def _near(ours: tuple[Floats, Floats], theirs: tuple[Floats, Floats]) -> Iterator[tuple[int, int]]:
    """The pairs of spectra whose summaries allow them to be copies."""
    order = np.argsort(ours[0])
    low, high = (np.searchsorted(ours[0][order], theirs[0] + gap) for gap in (-_MZ_TOLERANCE, _MZ_TOLERANCE))
    for other in np.flatnonzero((high > low) & (theirs[0] > 0)).tolist():
        ones = order[low[other] : high[other]]
        for one in ones[np.abs(ours[1][ones] - theirs[1][other]) <= _INTENSITY_TOLERANCE].tolist():
            yield one, other


def copies_of(ours: Peaks, source: Source, n_rows: int) -> Iterator[tuple[int, int]]:
    """Each of our spectra with each row of `source` that is a copy of it."""
    summary = _summary(ours)
    for rows, theirs in peaks_in(source, np.ones(n_rows, dtype=bool)) if len(ours.mz) else ():
        for one, other in _near(summary, _summary(theirs)):
            if _are_copies(ours.of(one), theirs.of(other)):
                yield one, int(rows[other])


def distinct_spectra(source: Source, rows: Bools, molecule: Ints) -> tuple[Ints, Floats]:
    """For each marked row, the first marked row of its molecule with the same peaks, and a summary of the peaks.

    `molecule` has a value for each marked row. Only the peaks of likely copies are held in memory.
    """
    numbers = np.flatnonzero(rows)
    place, height = np.zeros((2, len(numbers)))
    for own, peaks in peaks_in(source, rows):
        at = np.searchsorted(numbers, own)
        place[at], height[at] = _summary(peaks)
    order = np.lexsort((place, molecule))
    # Laid along one line with gaps of at most 1, so that different molecules are never near each other.
    gaps = np.where(np.diff(molecule[order]) != 0, 1, np.minimum(np.diff(place[order]), 1))
    line = np.zeros(len(numbers))
    line[order] = np.cumsum(np.append(1, gaps))
    summary = np.where(place > 0, line, 0), height
    pairs = np.array([pair for pair in _near(summary, summary) if pair[0] < pair[1]], dtype=np.int64)
    likely = np.zeros(len(rows), dtype=bool)
    likely[numbers[pairs.ravel()]] = True
    held, peaks = gathered(source, likely)
    links = (
        (one, other)
        for (one, other), at in zip(pairs.tolist(), np.searchsorted(held, numbers[pairs]), strict=True)
        if _are_copies(peaks.of(at[0]), peaks.of(at[1]))
    )
    return connected_groups(len(numbers), links), place + height
