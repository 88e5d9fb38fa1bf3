"""The candidates table that an import makes."""

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import Floats, Ints, stable_hashes
from casmi_spec.importers.details import details_of
from casmi_spec.importers.rows import Rows
from casmi_spec.io.arrow import Coded, Column, as_text, each_text, from_numpy, null_where, sorting_order


def candidates_table(rows: Rows, keep: Ints, channels: Coded, spectra: Coded, *, as_ranks: bool) -> pa.Table:
    """The kept rows by id, channel and spectrum, with the best score first. A column with no value is left out.

    Its text is dictionary-encoded.
    """
    details = details_of(rows)
    direction = details["lower_is_better"]
    is_rising = as_ranks or (isinstance(direction, Coded) and direction.among(["true"]))
    # Ties go in the order of a hash, because the engine's own order often gives the answer away.
    tie = stable_hashes(each_text(rows.smiles.values))[rows.smiles.codes]
    lists = (each.sorted().codes for each in (rows.molecule, channels, spectra))
    keys = *lists, np.where(is_rising, rows.score, -rows.score), tie
    order = keep[sorting_order([key[keep] for key in keys])]
    if as_ranks:
        del details["lower_is_better"], details["score_scale"]
    columns: dict[str, Coded | Floats] = {
        "molecule_id": rows.molecule,
        "channel": channels,
        "smiles": rows.smiles,
        "spectrum_id": spectra,
        "rank" if as_ranks else "score": rows.score,
        **details,
    }
    written = {name: _column(values, order) for name, values in columns.items()}
    return pa.table({name: column for name, column in written.items() if column is not None})


def _column(values: Coded | Floats, order: Ints) -> Column | None:
    if isinstance(values, Coded):
        return None if values.is_empty()[order].all() else values.rows(order).dictionary()
    unknown = ~np.isfinite(values[order])
    return None if unknown.all() else null_where(from_numpy(values[order]), unknown)


def with_plain_text(table: pa.Table) -> pa.Table:
    """As users get it: pandas would make categories of dictionaries."""
    columns = (as_text(each) if pa.types.is_dictionary(each.type) else each for each in table.columns)
    return pa.table(list(columns), table.column_names)
