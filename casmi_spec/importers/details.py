"""What a candidates table says beside its scores: declarations, priors and descriptions."""

import numpy as np
import pyarrow.compute as pc

from casmi_spec.core.arrays import Floats
from casmi_spec.data.columns import DESCRIPTIVE_NUMBERS, DESCRIPTIVE_TEXTS, is_count
from casmi_spec.data.declarations import DECLARATION_COLUMNS
from casmi_spec.importers.databases import databases_in, ids_in
from casmi_spec.importers.format import Format
from casmi_spec.importers.ids import either
from casmi_spec.importers.rows import Rows
from casmi_spec.io.arrow import Coded, to_mask

_AS_CELL = {True: "true", False: "false", None: ""}


def details_of(rows: Rows) -> dict[str, Coded | Floats]:
    """One value for each row, in every column that the files have something for."""
    names = rows.table.data.column_names
    texts = {name: rows.text(name) for name in DESCRIPTIVE_TEXTS if name in names}
    if "name" in texts:
        # MS-FINDER gives a structure that has no name its number in a database.
        texts["name"] = texts["name"].renamed(pc.replace_substring_regex(texts["name"].values, r"^\d+$", ""))
    counts = sorted(filter(is_count, names))
    numbers = {name: rows.numbers(name) for name in DESCRIPTIVE_NUMBERS if name in names}
    numbers |= {name: rows.table.numbers(name) for name in counts}
    if "links" in names:
        links = rows.text("links")
        texts["database_ids"] = either(ids_in(links), rows.text("database_ids"), links.is_empty())
        texts["prior_databases"] = links.mapped(databases_in)
    elif "prior_databases" in names:
        texts["prior_databases"] = rows.text("prior_databases")
    if "pubchem_ids" in names:
        numbers["prior_pubchem_ids"] = _counted(rows, "pubchem_ids")
    if "retention_time_min" in names:
        numbers["retention_time_s"] = 60 * rows.numbers("retention_time_min")
    if "library_mz" in names and "precursor_mz" in names:
        reference = rows.numbers("library_mz")
        reference = np.where(reference > 0, reference, np.nan)
        numbers["mass_error_ppm"] = np.round((numbers["precursor_mz"] / reference - 1) * 1e6, 2)
    return {**_declarations(rows), **texts, **numbers}


def _counted(rows: Rows, column: str) -> Floats:
    """How many ids each cell lists; NaN in the rows of a file that lacks the column."""
    cells = rows.text(column)
    counts = np.array([cell.count(";") + 1 if cell else 0 for cell in cells.distinct()])[cells.codes]
    return np.where(to_mask(rows.table.data[column].is_valid()), counts, np.nan)


def _declared(form: Format) -> dict[str, str]:
    return {
        "role": form.role or "",
        "lower_is_better": _AS_CELL[form.lower_is_better],
        "score_scale": f"{form.scale:g}" if form.scale else "",
        "score_is_similarity": _AS_CELL[form.score_is_similarity],
    }


def _declarations(rows: Rows) -> dict[str, Coded]:
    """What the format or the user declares, or else what a table declares of itself."""
    declared, columns = [_declared(file.form) for file in rows.files], {}
    for name in DECLARATION_COLUMNS:
        given = rows.by_file([each[name] for each in declared])
        columns[name] = either(given, rows.text(name), given.is_empty())
    return columns
