"""The query molecules. Of a query file, only ids, precursors, adducts, ion modes and peaks are ever read."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np
import pyarrow as pa

from casmi_spec.baselines import peaks
from casmi_spec.baselines.measurements import Measurements, Tally, layout_with, text_of
from casmi_spec.baselines.result import SpectrumCounts
from casmi_spec.chem.adducts import Adduct, parse_adduct, readable_adducts
from casmi_spec.core.arrays import Array, Floats
from casmi_spec.core.errors import InputError
from casmi_spec.data.spectra import read_spectra_table
from casmi_spec.data.spectra_files import is_spectra_file
from casmi_spec.io.arrow import from_numpy, from_texts
from casmi_spec.io.source import Source, expand
from casmi_spec.io.table import Table

_SAME_MOLECULE_DA = 0.5


@dataclass(frozen=True)
class QueryIon:
    """A molecule's spectra of one adduct."""

    adduct: Adduct
    is_stated: bool
    precursor_mz: Floats
    spectra: list[Array]

    @property
    def reference_mz(self) -> float:
        return float(median(peaks.reference_mz(self.precursor_mz, self.adduct).tolist()))


@dataclass(frozen=True)
class Queries:
    table: Table
    """Every row, usable or not."""
    ions: dict[str, list[QueryIon]]
    precursors: pa.Table
    """A molecules table, with a row for each usable spectrum."""
    counts: SpectrumCounts
    n_without_adduct: int


def read_queries(source: Source, adduct: str | None) -> Queries:
    """`adduct` stands in for spectra that name none; if it is None, the ion mode picks [M+H]+ or [M-H]-."""
    table = read_spectra_table(source, layout_with("molecule_id"), "spectra", only_ours=True).require_rows()
    measured, ids = Measurements.of(table), text_of(table, "molecule_id").objects()
    stated = measured.adduct.objects()
    if adduct is not None:
        parse_adduct(adduct)
    ions_stated = zip(stated, measured.mode.tolist(), measured.n_charges.tolist(), strict=True)
    written = [text or _stand_in(mode, n_charges, adduct) for text, mode, n_charges in ions_stated]
    readings = [readable_adducts(text) for text in written]
    faults = {
        **measured.faults,
        "no id": ids == "",
        "neither an adduct nor an ion mode (--adduct gives one)": np.array(written) == "",
        "an adduct that cannot be read": np.array([len(each) != 1 for each in readings]),
    }
    tally = Tally()
    usable = np.flatnonzero(tally.usable(table, faults, np.ones(len(table), dtype=bool))).tolist()
    counts = tally.total(table.name)
    counts.warn()

    grouped: dict[str, dict[Adduct, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row in usable:
        grouped[ids[row]][readings[row][0]].append(row)
    ions = {
        name: [
            QueryIon(ion, all(stated[rows]), measured.precursor_mz[rows], list(map(measured.peaks.of, rows)))
            for ion, rows in sorted(grouped[name].items(), key=lambda item: repr(item[0]))
        ]
        for name in sorted(grouped)
    }
    if any(map(is_spectra_file, expand(source))):
        _require_one_molecule_each(ions, table.name)
    precursors = {
        "molecule_id": from_texts(ids[usable].tolist()),
        "spectrum_id": from_numpy(np.array(usable)),
        "precursor_mz": from_numpy(measured.precursor_mz[usable]),
        "adduct": from_texts([written[row] for row in usable]),
    }
    return Queries(table, ions, pa.table(precursors), counts, int((stated[usable] == "").sum()))


def _stand_in(mode: int, n_charges: int, adduct: str | None) -> str:
    """The user's adduct where it fits what the spectrum states, and else the ion that protons alone make."""
    if adduct is not None and (not mode or parse_adduct(adduct).charge == mode * n_charges):
        return adduct
    sign = "+" if mode > 0 else "-"
    return f"[M{sign}{n_charges}H]{n_charges}{sign}" if mode else ""


def _require_one_molecule_each(ions: dict[str, list[QueryIon]], where: str) -> None:
    """A scan number or a name may be shared by chance, where a table's `molecule_id` is shared on purpose."""
    for name, own in ions.items():
        mass = np.concatenate([peaks.neutral_mass(ion.precursor_mz, ion.adduct) for ion in own])
        if np.ptp(mass) > _SAME_MOLECULE_DA:
            raise InputError(
                f"{where}: the spectra with the id {name!r} come from molecules of {mass.min():.3f} and "
                f"{mass.max():.3f} Da; give each molecule its own FEATURE_ID, or each spectrum its right ADDUCT"
            )
