"""Which rows of an engine's files do not become candidates, and why."""

import re

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.chem.adducts import readable_adducts
from casmi_spec.core.arrays import Bools, Floats, Ints, group_any
from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.ids import require_agreeing_ids
from casmi_spec.data.ions import ion_modes
from casmi_spec.data.molecules import Molecules
from casmi_spec.importers.finding import legible
from casmi_spec.importers.result import Skipped
from casmi_spec.importers.rows import Rows
from casmi_spec.io.arrow import Coded

ANALOGUE = "the hit is an analogue, of another mass than the query"
# Engines write an m/z with three decimals, so a difference may be this much over what they searched with.
_ROUNDING = 0.001


def faults(rows: Rows, mass_tolerance: float) -> dict[str, Bools]:
    return {
        "no id": rows.molecule.is_empty(),
        "no structure, or an unreadable InChI": rows.smiles.is_empty(),
        "the match is by mass alone, without a spectrum": _mass_only(rows),
        "the score is empty, NaN or infinite": ~np.isfinite(rows.score),
        "a precursor is not a number, so the hit may be an analogue": _unreadable_precursors(rows),
        ANALOGUE: _analogues(rows, mass_tolerance + _ROUNDING),
    }


def _mass_only(rows: Rows) -> Bools:
    # MS-DIAL writes -1 for a similarity that it had no spectrum to compute.
    marked: Bools = np.array([bool(file.form.mass_only) for file in rows.files])[rows.file] & (
        rows.score == -1
    )
    for column, pattern in {pair for file in rows.files for pair in file.form.mass_only.items()}:
        texts = rows.text(column)
        marked |= np.array([bool(re.match(pattern, text)) for text in texts.distinct()])[texts.codes]
    return marked


def _precursor_differences(rows: Rows) -> Floats:
    """The query's m/z minus the library's, or else the difference that the engine states."""
    reference = rows.numbers("library_mz")
    difference = np.where(reference > 0, rows.numbers("precursor_mz") - reference, np.nan)
    return np.where(np.isnan(difference), rows.numbers("mz_difference"), difference)


def _unreadable_precursors(rows: Rows) -> Bools:
    both_are_given = ~rows.text("precursor_mz").is_empty() & ~rows.text("library_mz").is_empty()
    is_unread = np.isnan(rows.numbers("precursor_mz") + rows.numbers("library_mz"))
    unreadable: Bools = both_are_given & is_unread & np.isnan(rows.numbers("mz_difference"))
    return unreadable


def _analogues(rows: Rows, tolerance: float) -> Bools:
    measured, difference = rows.numbers("precursor_mz"), _precursor_differences(rows)
    differs: Bools = np.abs(difference) > tolerance
    # A library may round its precursor to one decimal or none, so the structure's own ion has the last word.
    doubtful = np.flatnonzero(differs & (np.abs(difference) < 1) & ~rows.smiles.is_empty())
    structures, adducts = rows.smiles.rows(doubtful).objects(), rows.text("adduct").rows(doubtful).objects()
    known = lookup.compositions(structures)
    for row, smiles, notation in zip(doubtful, structures, adducts, strict=True):
        ions = (ion.mz_of(known[smiles][1]) for ion in readable_adducts(notation))
        differs[row] = not any(abs(mz - measured[row]) <= tolerance for mz in ions)
    return differs


def in_both_modes(molecule: Coded, mode: Ints) -> Bools:
    """For each distinct id."""
    size = len(molecule.values)
    return group_any(molecule.codes, mode > 0, size) & group_any(molecule.codes, mode < 0, size)


def unwanted(rows: Rows, mode: Ints, molecules: Molecules, name: str) -> dict[str, Bools]:
    ids = rows.molecule.distinct()
    require_agreeing_ids({name: set(ids) - {""}, molecules.name: molecules.ids}, "map them with --id-pattern")
    modes = dict(
        zip(molecules.ids, ion_modes(molecules.columns) or [set()] * len(molecules.ids), strict=True)
    )
    listed = np.array([molecule in modes for molecule in ids])
    is_open = np.array([not modes.get(molecule) for molecule in ids])
    if len(unsettled := np.flatnonzero(listed & is_open & in_both_modes(rows.molecule, mode))):
        raise InputError(
            f"{molecules.name}: gives no ion mode for {examples(sorted(ids[at] for at in unsettled))}, which "
            f"{name} holds in both; fill in ion_mode (positive or negative) or adduct (like [M+H]+)"
        )
    # For a molecule that was measured in both modes, the two cancel.
    own = np.array([sum(modes.get(molecule, ())) for molecule in ids])
    return {
        "the id is not in the molecules table": ~listed[rows.molecule.codes],
        "the molecule has the other ion mode": own[rows.molecule.codes] * mode < 0,
    }


def kept(rows: Rows, reasons: dict[str, Bools]) -> tuple[Ints, list[Skipped]]:
    """The rows that stay. Each of the others is counted under the first reason that holds for it."""
    keep, skipped = np.ones(len(rows.file), dtype=bool), []
    for reason, holds in reasons.items():
        if len(lost := np.flatnonzero(keep & holds)):
            skipped.append(Skipped(reason=reason, n_rows=len(lost), first=legible(rows.table.where(lost[0]))))
        keep &= ~holds
    return np.flatnonzero(keep), skipped
