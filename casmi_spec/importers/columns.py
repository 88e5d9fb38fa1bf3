"""From an engine's column names to ours."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from casmi_spec.importers.format import Format
from casmi_spec.io.layout import STRUCTURE_NAMES, Layout, normal_name
from casmi_spec.io.table import Table

DECLARATIONS = ("role", "lower_is_better", "score_scale")
TEXT_DETAILS = ("name", "formula", "adduct", "database_ids")
NUMBER_DETAILS = ("precursor_mz", "retention_time_s", "mass_error_ppm", "matched_peaks")
ID = "id:"
MARK = "mark:"
"""These two stand before the engine's own names for its columns of ids and its marks of a spectrum."""

_OUR_OWN = ("channel", "spectrum_id", *DECLARATIONS, *TEXT_DETAILS, *NUMBER_DETAILS)


def needed(form: Format) -> Layout:
    """The columns without which a file cannot be read."""
    spellings = {"smiles": STRUCTURE_NAMES, "score": ("score",), "molecule_id": form.ids, **form.columns}
    required = ("smiles", "score", "molecule_id") if form.named_by == "nothing" else ("smiles", "score")
    return Layout(required, (), spellings, form.remedy)


def under_our_names(table: Table, form: Format) -> Table:
    """Only the columns that the format knows. One of the engine's columns may serve several purposes."""
    written = table.written_names or table.data.column_names
    # Galaxy puts columns of its own, under the same names, before the engine's.
    position = {normal_name(name): index for index, name in enumerate(written)}
    wanted = {
        "smiles": STRUCTURE_NAMES,
        "inchi": ("inchi",),
        "score": ("score",),
        **{name: (name,) for name in _passed_on(written) if form.any_table},
        **form.columns,
        **{ID + name: (name,) for name in form.ids},
        **{MARK + name: (name,) for name in form.spectrum_marks},
    }
    columns = {}
    for ours, spellings in wanted.items():
        if found := [position[name] for name in map(normal_name, spellings) if name in position]:
            columns[ours] = table.data.column(found[0])
    return replace(table, data=pa.table(columns), written_names=())


def _passed_on(written: Sequence[str]) -> list[str]:
    """The columns that a table of the user's own keeps."""
    return [*_OUR_OWN, *(name.lower() for name in written if name.lower().startswith("prior_"))]
