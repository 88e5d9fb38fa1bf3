"""The check that guesses weigh what was measured."""

from collections.abc import Iterator, Sequence

import numpy as np

from casmi_spec.auditor.findings import Finding, finding
from casmi_spec.chem import lookup
from casmi_spec.core.errors import counted, examples, log
from casmi_spec.data.ids import require_agreeing_ids
from casmi_spec.data.molecules import read_molecules
from casmi_spec.data.precursors import Precursors
from casmi_spec.data.submission import SubmissionRow
from casmi_spec.io.source import Source


def mass_mismatches(
    entries: Sequence[SubmissionRow], molecules: Source, ppm: float, floor_mda: float
) -> Iterator[Finding]:
    table = read_molecules(molecules)
    ids = [entry.molecule_id for entry in entries]
    if not ids:
        return
    require_agreeing_ids({"the submission": ids, table.name: table.ids}, "make them agree")
    precursors = Precursors.of(table.aligned(ids), ids)
    slots = [
        (row, slot, guess) for row, entry in enumerate(entries) for slot, guess in enumerate(entry.guesses, 1)
    ]
    composition = lookup.compositions(guess for *_, guess in slots)
    rows = np.array([row for row, *_ in slots], dtype=int)
    mass = np.array([composition[guess][1] for *_, guess in slots])
    error, mz = precursors.nearest(rows, mass)
    if unchecked := precursors.unusable:
        first = next(iter(unchecked))
        log.warning(
            f"{table.name}: the masses of {counted(len(unchecked), 'molecule')} ({examples(unchecked)}) are not "
            f"checked. For {first!r}, {unchecked[first]}"
        )
    for index in np.flatnonzero(~precursors.holds(rows, mass, ppm, floor_mda)):
        row, slot, guess = slots[index]
        message = (
            f"its ion is {error[index] * 1e3:+,.1f} mDa ({error[index] / mz[index] * 1e6:+,.1f} ppm) "
            f"from the precursor, outside {ppm:g} ppm"
        )
        remedy = "check the adduct, or give the slot to a guess of the right mass"
        yield finding("mass-mismatch", message, remedy, entries[row].line, ids[row], slot, guess)
