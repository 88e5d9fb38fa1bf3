"""Which query each row of an engine's file belongs to."""

import numpy as np
import pyarrow.compute as pc

from casmi_spec.core.arrays import Bools
from casmi_spec.importers.columns import ID
from casmi_spec.importers.finding import Found
from casmi_spec.importers.naming import id_in
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.table import Table, unless_null


def ids_of(file: Found, table: Table) -> tuple[Coded, str]:
    """Each row's id, which is empty where the chosen column is, and what gave the ids."""
    form = file.form
    present = [name for name in form.ids if ID + name in table]
    for name in present:
        ids = table.text(ID + name)
        if not form.any_table:
            ids = ids.mapped(unless_null)
        if ids.is_empty().all() and name != present[-1]:
            continue
        if name in form.name_columns:
            ids = ids.mapped(lambda text: id_in(text, form.id_in_name))
        return ids, name
    return Coded.constant(id_of_file(file), len(table)), f"the {file.named_by}'s name"


def id_of_file(file: Found) -> str:
    return id_in(file.name, file.form.id_in_name).strip()


def within(scope: Coded, ids: Coded) -> Coded:
    """Scan numbers start again in each spectrum file, so the file's name goes in front of them."""
    joined = Coded.of(pc.binary_join_element_wise(scope.column(), ids.column(), from_texts([":"])[0]))
    return either(joined, ids, ids.is_empty())


def either(first: Coded, second: Coded, takes_second: Bools) -> Coded:
    rows = np.arange(len(first.codes))
    return Coded.joined([first, second]).rows(np.where(takes_second, rows + len(rows), rows))
