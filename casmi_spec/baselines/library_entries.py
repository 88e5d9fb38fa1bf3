"""Reading a spectral library in pieces: its peaks go to a file, and only its descriptions stay in memory."""

from pathlib import Path

import numpy as np

from casmi_spec.baselines.measurements import Measurements, Tally, layout_with
from casmi_spec.baselines.peaks import reference_mz
from casmi_spec.baselines.result import SpectrumCounts
from casmi_spec.baselines.shards import ENTRY
from casmi_spec.chem import lookup
from casmi_spec.chem.adducts import readable_adducts
from casmi_spec.core.arrays import Array, Bools
from casmi_spec.data.spectra import stream_spectra
from casmi_spec.data.structures import smiles_in
from casmi_spec.io.arrow import Coded
from casmi_spec.io.source import Source


def read_entries(
    library: Source, visible: Bools | None, peaks_file: Path
) -> tuple[Array, list[str], SpectrumCounts]:
    """The usable rows among the visible ones, and the structures that they number."""
    tally, parts, structures, n_rows, n_peaks = Tally(), [], [], 0, 0
    readable: dict[str, bool] = {}
    with peaks_file.open("wb") as stream:
        for table in stream_spectra(library, layout_with("smiles"), "library"):
            measured, smiles = Measurements.of(table.require_rows()), smiles_in(table)
            texts = smiles.distinct()
            weighed = lookup.compositions(text for text in texts if text not in readable)
            readable |= {text: mass > 0 for text, (_, mass) in weighed.items()}
            faults = {
                **measured.faults,
                "no readable structure": ~np.array([readable[text] for text in texts])[smiles.codes],
            }
            among = (
                np.ones(len(table), dtype=bool) if visible is None else visible[n_rows : n_rows + len(table)]
            )
            usable = tally.usable(table, faults, among)
            parts.append(_entries(measured, n_peaks)[usable])
            structures.append(smiles.rows(usable))
            # Only rows that are skipped can overflow.
            with np.errstate(over="ignore"):
                np.column_stack([measured.peaks.mz, measured.peaks.intensity]).astype(np.float32).tofile(
                    stream
                )
            n_rows, n_peaks = n_rows + len(table), n_peaks + len(measured.peaks.mz)
    counts = tally.total(table.name)
    entries, structure = np.concatenate(parts), Coded.joined(structures).sorted()
    entries["structure"] = structure.codes
    return entries, structure.distinct(), counts


def _entries(measured: Measurements, first_peak: int) -> Array:
    entries = np.zeros(len(measured.mode), ENTRY)
    entries["mode"], entries["shift"] = measured.mode, np.nan
    entries["precursor_mz"] = entries["reference_mz"] = measured.precursor_mz
    entries["start"], entries["stop"] = (
        first_peak + ends for ends in (measured.peaks.offsets[:-1], measured.peaks.offsets[1:])
    )
    for code, notation in enumerate(measured.adduct.distinct()):
        if len(readings := readable_adducts(notation)) == 1:
            rows = measured.adduct.codes == code
            entries["shift"][rows] = readings[0].shift
            entries["reference_mz"][rows] = reference_mz(measured.precursor_mz[rows], readings[0])
    return entries
