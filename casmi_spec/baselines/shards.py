"""One part of a library's index: all spectra of some structures in one ion mode, as files of arrays."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from ms_entropy import FlashEntropySearchCore, calculate_unweighted_entropy_similarity

from casmi_spec.baselines import peaks
from casmi_spec.core.arrays import Array, Floats, Ints, run_starts

ENTRY = np.dtype(
    [
        ("mode", "i1"),
        ("structure", "i4"),
        # The mass that the adduct adds, which tells adducts apart; NaN where it is unknown.
        ("shift", "f8"),
        ("precursor_mz", "f8"),
        ("reference_mz", "f8"),
        ("start", "i8"),
        ("stop", "i8"),
    ]
)
"""One spectrum of the library, whose peaks are the rows from `start` to `stop` of another array."""

RAW_PEAKS, ENTRIES = "raw.bin", "entries.npy"
_SAME_ION_DA, _SAME_PEAK_DA, _SAME_MERGED_PEAK_DA = 0.01, 0.02, 0.01


def _flash() -> FlashEntropySearchCore:
    return FlashEntropySearchCore(mz_index_step=0.01)


def build_shard(name: str, index: str, for_neighbours: bool) -> str:
    """Turn the entries in the shard's folder, in order of structure and ion, from raw peaks into an index."""
    folder = Path(index, name)
    raw = np.asarray(np.memmap(Path(index, RAW_PEAKS), np.float32, "r")).reshape(-1, 2)
    entries = np.load(folder / ENTRIES)
    measured = [raw[start:stop] for start, stop in entries[["start", "stop"]].tolist()]
    structures = _index_merged(entries, measured, folder) if for_neighbours else []
    np.save(folder / "merged.npy", np.array(structures, dtype=np.int32))

    precursors = entries["precursor_mz"].tolist()
    spectra = [peaks.single(np.array(each), mz) for each, mz in zip(measured, precursors, strict=True)]
    sizes = np.array([len(each) for each in spectra])
    entries["stop"] = np.cumsum(sizes)
    entries["start"] = entries["stop"] - sizes
    entries = entries[sizes > 0]
    np.save(folder / ENTRIES, entries[np.argsort(entries["precursor_mz"])])
    np.save(folder / "peaks.npy", peaks.weighted(spectra))
    return ""


def _index_merged(entries: Array, measured: list[Array], folder: Path) -> list[int]:
    """Save the index of each ion's merged spectrum, and return the structure of each."""
    starts = np.flatnonzero(run_starts(entries["structure"], np.rint(entries["reference_mz"]))).tolist()
    ions, structures = [], []
    for start, stop in pairwise([*starts, len(entries)]):
        reference = float(entries["reference_mz"][(start + stop) // 2])
        if len(spectrum := peaks.merged(measured[start:stop], reference)):
            ions.append({"precursor_mz": reference, "peaks": spectrum})
            structures.append(entries["structure"][start])
    for at, values in enumerate(_flash().build_index(ions) if ions else []):
        np.save(folder / f"flash{at}.npy", np.ascontiguousarray(values))
    return structures


@dataclass(frozen=True)
class Shard:
    mode: int
    entries: Array
    precursor_mz: Floats
    peaks: Array
    merged_structure: Ints
    flash: FlashEntropySearchCore

    @classmethod
    def open(cls, folder: Path) -> "Shard":
        """The large arrays are mapped, so all processes share one copy."""

        def mapped(path: Path) -> Array:
            # ms_entropy asks for arrays that could be written to.
            return np.asarray(np.load(path, mmap_mode="c"))

        entries, structure, flash = mapped(folder / ENTRIES), mapped(folder / "merged.npy"), _flash()
        flash.index = [mapped(path) for path in sorted(folder.glob("flash*.npy"))]
        flash.total_spectra_num = len(structure)
        mode = int(entries["mode"][0]) if len(entries) else 0
        return cls(
            mode, entries, entries["precursor_mz"].copy(), mapped(folder / "peaks.npy"), structure, flash
        )

    def same_precursor(self, spectrum: Array, mz: float, width: float, shift: float) -> tuple[Ints, Floats]:
        """The structure and similarity of each entry of this precursor, unless it names another adduct."""
        width = max(width, _SAME_ION_DA)
        entries = self.entries[slice(*np.searchsorted(self.precursor_mz, [mz - width, mz + width]))]
        entries = entries[~(np.abs(entries["shift"] - shift) > _SAME_ION_DA)]
        similarity = [
            calculate_unweighted_entropy_similarity(
                spectrum, self.peaks[start:stop], _SAME_PEAK_DA, -1, False
            )
            for start, stop in zip(entries["start"].tolist(), entries["stop"].tolist(), strict=True)
        ]
        return entries["structure"], np.array(similarity)

    def hybrid(self, spectrum: Array, reference_mz: float) -> tuple[Ints, Floats]:
        """The structure and similarity of every merged spectrum, by shared peaks and shared neutral losses."""
        return self.merged_structure, self.flash.search_hybrid(
            "cpu", reference_mz, spectrum, _SAME_MERGED_PEAK_DA
        )
