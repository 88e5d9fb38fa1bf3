"""Finding a holdout's query spectra in the library. One that stayed there would find itself."""

import numpy as np

from casmi_spec.core.arrays import Bools, marked
from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.identity import index_in
from casmi_spec.holdout.copies import copies_of, gathered
from casmi_spec.holdout.structures import Holdout, TableStructures

# Different compounds often give the same one or two peaks.
_PEAKS_THAT_IDENTIFY_A_SPECTRUM = 3


def query_rows(held: Holdout, library: TableStructures, twin: Bools, at_risk: Bools, external: bool) -> Bools:
    """The library's rows that have a query's id or a copy of its peaks.

    `twin` marks the library's rows that hold a twin of a holdout molecule, and `at_risk` the holdout's rows
    whose molecule has such a row. Unless the queries are `external`, each of those must be found.
    """
    ours, theirs = held.structures.table, library.table
    is_query, found = np.zeros(len(theirs), dtype=bool), np.zeros(len(ours), dtype=bool)
    if "spectrum_id" in ours and "spectrum_id" in theirs:
        ids = ours.filled_text("spectrum_id").sorted()
        query = index_in(theirs.text("spectrum_id"), ids.distinct())
        # Ids from elsewhere may coincide by chance.
        is_query = (query >= 0) & twin if external else query >= 0
        found = marked(query[is_query & twin], len(ids.values))[ids.codes]

    def copies(source: TableStructures, rows: Bools) -> tuple[list[int], list[int]]:
        numbers, peaks = gathered(source.source, rows)
        identifying = np.diff(peaks.offsets) >= _PEAKS_THAT_IDENTIFY_A_SPECTRUM
        pairs = [
            pair
            for pair in copies_of(peaks, library.source, len(theirs))
            if twin[pair[1]] or identifying[pair[0]]
        ]
        return [numbers[one] for one, _ in pairs], [row for _, row in pairs]

    copied, rows = copies(held.structures, np.ones(len(ours), dtype=bool))
    found[copied] = True
    # The holdout may hold no peaks, or peaks that were cleaned; then the library's own row has the original.
    originals = is_query.copy()
    originals[rows] = False
    is_query[rows + copies(library, originals)[1]] = True
    if not external and (at_risk & ~found).any():
        raise _unaccounted(held, library, at_risk & ~found)
    return is_query


def _unaccounted(held: Holdout, library: TableStructures, lost: Bools) -> InputError:
    ours, theirs = held.structures.table, library.table
    if lacking := [table.name for table in (ours, theirs) if "spectrum_id" not in table]:
        problem = f"{lacking[0]}: has no column 'spectrum_id', so the query spectra cannot be found in {theirs.name}"
    else:
        ids = ours.text("spectrum_id").rows(lost).sorted().distinct()
        problem = f"{theirs.name}: holds the holdout's molecules, but not their query {examples(ids)}"
    return InputError(
        f"{problem}; use the tables that `holdout split` wrote, or pass --external-queries if the queries "
        "were measured elsewhere"
    )
