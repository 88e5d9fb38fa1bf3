"""What is known of each molecule apart from its answer, and lists of ids."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.core.arrays import Array
from casmi_spec.core.errors import InputError, examples
from casmi_spec.io.layout import Layout, is_index_name
from casmi_spec.io.read import Source, read_table
from casmi_spec.io.table import Table

MOLECULE_COLUMNS = ("precursor_mz", "adduct", "ion_mode", "formula", "class", "collision_energy_ev")
_LAYOUT = Layout(("molecule_id",), MOLECULE_COLUMNS)


@dataclass(frozen=True)
class Molecules:
    name: str
    ids: list[str]
    columns: dict[str, Array]
    """Floats with NaN for no value, or Python strings with "" for no value."""

    def aligned(self, ids: Sequence[str]) -> dict[str, Array]:
        """The columns in the order of `ids`, with no value for an id that is not here."""
        row = {molecule: index for index, molecule in enumerate(self.ids)}
        index = np.array([row.get(molecule, -1) for molecule in ids], dtype=int)
        return {name: padded(values, 1)[index] for name, values in self.columns.items()}


def padded(values: Array, count: int) -> Array:
    """With `count` more rows that have no value."""
    return np.append(values, np.full(count, "" if values.dtype == object else np.nan, dtype=values.dtype))


def labels_of(values: Array) -> Array:
    """A column as text: 1.0 is "1", and no value is ""."""
    if values.dtype == object:
        return values
    distinct, index = np.unique(values, return_inverse=True)
    return np.array(["" if np.isnan(value) else f"{value:.15g}" for value in distinct], dtype=object)[index]


def unique_ids(table: Table) -> list[str]:
    ids = table.require_rows().filled_text("molecule_id").objects().tolist()
    first_row: dict[str, int] = {}
    for row, molecule in enumerate(ids):
        if first_row.setdefault(molecule, row) != row:
            raise InputError(
                f"{table.where(row)}: molecule_id {molecule!r} is repeated from "
                f"{table.where(first_row[molecule])}; keep one row a molecule"
            )
    return list(ids)


def molecules_of(table: Table, besides: Collection[str] = ()) -> Molecules:
    names = [name for name in table.data.column_names if name not in ("molecule_id", *besides)]
    columns = {
        name: table.numbers(name) if name == "precursor_mz" else table.feature(name)
        for name in names
        if not is_index_name(name)
    }
    return Molecules(table.name, unique_ids(table), columns)


def read_molecules(source: Source) -> Molecules:
    return molecules_of(read_table(source, _LAYOUT, "molecules"))


def read_ids(source: Source) -> list[str]:
    """The distinct ids of any table, such as a sample submission or one with a row for each spectrum."""
    table = read_table(source, Layout(("molecule_id",)), "ids", only_ours=True)
    return table.require_rows().filled_text("molecule_id").distinct()


def require_shared_ids(
    ours: Collection[str],
    our_name: str,
    theirs: Collection[str],
    their_name: str,
    remedy: str = "make them agree",
) -> None:
    if set(ours).isdisjoint(theirs):
        raise InputError(
            f"no molecule_id is shared by {our_name} ({examples(sorted(ours))}) and {their_name} "
            f"({examples(sorted(theirs))}); ids are text and are compared exactly, so {remedy}"
        )
