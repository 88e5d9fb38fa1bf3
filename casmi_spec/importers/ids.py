"""Which query each row of an engine's file belongs to."""

import re

import numpy as np
import pyarrow.compute as pc

from casmi_spec.core.arrays import Bools
from casmi_spec.core.errors import InputError
from casmi_spec.importers.columns import ID, MARK, QUERY_NAMES
from casmi_spec.importers.finding import Found
from casmi_spec.importers.naming import id_in
from casmi_spec.io.arrow import Coded, text_scalar
from casmi_spec.io.table import Table


def ids_of(file: Found, table: Table, *, alone: bool) -> tuple[Coded, str]:
    """Each row's id, which is empty where the chosen column is, and what gave the ids."""
    form = file.form
    present = [name for name in form.ids if ID + name in table]
    for name in present:
        ids = table.text(ID + name) if form.any_table else _without_points(table.text_or_empty(ID + name))
        if name == present[-1] or not ids.is_empty().all():
            if name in form.name_columns:
                ids = ids.mapped(lambda text: id_in(text, form.id_in_name))
            return ids, name
    # Among many files, a plain `id` is each candidate's own, and a file may hold several spectra of its molecule.
    for name in QUERY_NAMES if form.any_table else ():
        may_name_molecules = alone or name not in ("id", "spectrum_id")
        if MARK + name in table and may_name_molecules and len(table.text(MARK + name).values) > 1:
            raise InputError(
                f"{table.name}: has no column 'molecule_id', but its column {name!r} may tell molecules apart; "
                f"pass --id-column {name!r}, or add 'molecule_id' if the file is the list of one molecule"
            )
    return Coded.constant(id_of_file(file), len(table)), f"the {file.named_by}'s name"


def _without_points(ids: Coded) -> Coded:
    """pandas writes an engine's whole numbers as `17.0` once a cell of their column is empty."""
    if all(re.fullmatch(r"(\d+\.0)?", text) for text in ids.distinct()):
        return ids.mapped(lambda text: text.removesuffix(".0"))
    return ids


def id_of_file(file: Found) -> str:
    return id_in(file.name, file.form.id_in_name).strip()


def within(scope: Coded, ids: Coded) -> Coded:
    """Scan numbers start again in each spectrum file, so the file's name goes in front of them."""
    joined = Coded.of(pc.binary_join_element_wise(scope.column(), ids.column(), text_scalar(":")))
    return either(joined, ids, ids.is_empty()).sorted()


def either(first: Coded, second: Coded, takes_second: Bools) -> Coded:
    if not takes_second.any():
        return first
    rows = np.arange(len(first.codes))
    return Coded.joined([first, second]).rows(np.where(takes_second, rows + len(rows), rows))
