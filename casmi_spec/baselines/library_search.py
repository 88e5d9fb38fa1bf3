"""Searching an indexed library: for the query's own structure, and for structures like it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ms_entropy import apply_weight_to_intensity

from casmi_spec.baselines import peaks
from casmi_spec.baselines.interpretations import QueryIon
from casmi_spec.baselines.library_index import LibraryHeader
from casmi_spec.baselines.shards import Shard
from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.data.precursors import window_width


@dataclass(frozen=True)
class Library:
    structures: list[str]
    shards: list[Shard]

    @classmethod
    def open(cls, index: Path) -> "Library":
        return cls(LibraryHeader.read(index).structures, [Shard.open(each) for each in index.glob("shard*")])

    def _shards_for(self, ion: QueryIon) -> list[Shard]:
        return [shard for shard in self.shards if shard.mode * ion.adduct.charge >= 0]

    def _best(self, found: Iterable[tuple[Ints, Floats]]) -> Floats:
        best = np.zeros(len(self.structures), np.float32)
        for structure, similarity in found:
            np.maximum.at(best, structure, similarity.astype(np.float32, copy=False))
        return np.minimum(best, 1)

    def same_precursor(self, ions: Sequence[QueryIon], ppm: float, floor_mda: float) -> Floats:
        """For each structure, the best similarity of any of its spectra to any of the molecule's."""

        def found(ion: QueryIon) -> Iterator[tuple[Ints, Floats]]:
            shift = ion.adduct.shift if ion.is_stated else np.nan
            widths = window_width(ion.precursor_mz, ppm, floor_mda)
            for raw, mz, width in zip(ion.spectra, ion.precursor_mz, widths, strict=True):
                if len(spectrum := apply_weight_to_intensity(peaks.single(raw, mz))):
                    yield from (
                        shard.same_precursor(spectrum, mz, width, shift) for shard in self._shards_for(ion)
                    )

        return self._best(each for ion in ions for each in found(ion))

    def hybrid(self, ion: QueryIon) -> Floats:
        """For each structure, the similarity of its merged spectrum to the ion's, whatever its mass."""
        reference = ion.reference_mz
        spectrum = peaks.merged(ion.spectra, reference)
        return self._best(shard.hybrid(spectrum, reference) for shard in self._shards_for(ion))

    def ranked(self, similarity: Floats, hidden: Bools, most: int) -> dict[str, float]:
        """The most similar structures that are not hidden, best first."""
        found = np.flatnonzero((similarity > 0) & ~hidden)
        if len(found) > most:
            found = found[similarity[found] >= np.partition(similarity[found], -most)[-most]]
        found = found[np.argsort(-similarity[found], kind="stable")][:most]
        return {self.structures[at]: float(similarity[at]) for at in found.tolist()}
