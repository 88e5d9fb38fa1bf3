"""The query molecules. Of a query file, only ids, precursors, adducts, ion modes and peaks are ever read."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from casmi_spec.baselines.interpretations import (
    SAME_MOLECULE_DA,
    Interpretation,
    QuerySpectrum,
    interpretations_of,
    possible_adducts,
)
from casmi_spec.baselines.measurements import Measurements, Tally, layout_with, text_of
from casmi_spec.baselines.result import SpectrumCounts
from casmi_spec.chem.adducts import parse_adduct, readable_adducts
from casmi_spec.core.errors import InputError
from casmi_spec.data.spectra import read_spectra_table
from casmi_spec.data.spectra_files import is_spectra_file
from casmi_spec.io.arrow import from_numpy, from_texts
from casmi_spec.io.source import Source, expand
from casmi_spec.io.table import Table


@dataclass(frozen=True)
class Queries:
    table: Table
    """Every row, usable or not."""
    molecules: dict[str, list[Interpretation]]
    counts: SpectrumCounts
    n_without_adduct: int

    def names(self, molecules: list[str]) -> list[str]:
        """Those of the molecules' interpretations."""
        return [each.name for molecule in molecules for each in self.molecules[molecule]]

    def precursors(self) -> pa.Table:
        """A molecules table in which each interpretation stands for a molecule, with a row for each spectrum."""
        rows = [
            (each.name, mz, ion.notation)
            for own in self.molecules.values()
            for each in own
            for ion in each.ions
            for mz in ion.precursor_mz.tolist()
        ]
        names, mzs, adducts = map(list, zip(*rows, strict=True))
        return pa.table(
            {
                "molecule_id": from_texts(names),
                "spectrum_id": from_numpy(np.arange(len(rows))),
                "precursor_mz": from_numpy(np.array(mzs)),
                "adduct": from_texts(adducts),
            }
        )


def read_queries(source: Source, adduct: str | None) -> Queries:
    """`adduct` is that of the spectra that name none."""
    table = read_spectra_table(source, layout_with("molecule_id"), "spectra", only_ours=True).require_rows()
    measured, ids = Measurements.of(table), text_of(table, "molecule_id").objects()
    stated = measured.adduct.objects()
    if adduct is not None:
        parse_adduct(adduct)
    ions_stated = zip(stated, measured.mode.tolist(), measured.n_charges.tolist(), strict=True)
    adducts = [(text,) if text else possible_adducts(mode, n, adduct) for text, mode, n in ions_stated]
    faults = {
        **measured.faults,
        "no id": ids == "",
        "neither an adduct nor an ion mode (--adduct gives one)": np.array([not each for each in adducts]),
        "an adduct that cannot be read": np.array(
            [any(len(readable_adducts(text)) != 1 for text in each) for each in adducts]
        ),
    }
    tally = Tally()
    usable = np.flatnonzero(tally.usable(table, faults, np.ones(len(table), dtype=bool))).tolist()
    counts = tally.total(table.name)
    counts.warn()

    spectra: dict[str, list[QuerySpectrum]] = defaultdict(list)
    for row in usable:
        mz = float(measured.precursor_mz[row])
        spectra[ids[row]].append(QuerySpectrum(mz, measured.peaks.of(row), adducts[row], bool(stated[row])))
    molecules = {name: interpretations_of(name, spectra[name]) for name in sorted(spectra)}
    # A scan number or a name may be shared by chance, where a table's `molecule_id` is shared on purpose.
    may_share_by_chance = any(map(is_spectra_file, expand(source)))
    for name, own in molecules.items():
        if may_share_by_chance and max(own[0].masses) - min(own[0].masses) > SAME_MOLECULE_DA:
            mzs = [each.precursor_mz for each in spectra[name]]
            raise InputError(
                f"{table.name}: the spectra with the id {name!r}, with precursors from {min(mzs):.3f} to "
                f"{max(mzs):.3f}, cannot all be ions of one molecule; give each molecule its own FEATURE_ID, or "
                "each spectrum its right ADDUCT"
            )
    return Queries(table, molecules, counts, int((stated[usable] == "").sum()))
