"""What is known of each molecule apart from its answer, and lists of ids."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import Array
from casmi_spec.core.errors import InputError
from casmi_spec.data import ions
from casmi_spec.data.columns import labels_of, taken_or_empty
from casmi_spec.data.ids import require_agreeing_ids
from casmi_spec.data.merging import by_molecule
from casmi_spec.io.layout import Layout, NoColumnError, is_index_name, normal_name
from casmi_spec.io.read import read_table
from casmi_spec.io.source import Source
from casmi_spec.io.table import Table

MOLECULE_COLUMNS = ("precursor_mz", "adduct", "ion_mode", "formula", "class", "collision_energy_ev")
_ID_NAMES = {"molecule_id": ("molecule_id", "row ID", "Alignment ID")}
_LAYOUT = Layout(("molecule_id",), MOLECULE_COLUMNS, _ID_NAMES)
# The names in the contest's files, and in the feature tables of MZmine and MS-DIAL.
_OTHER_NAMES = Layout(
    (),
    spellings={
        "precursor_mz": ("row m/z", "Average Mz", "mz"),
        "adduct": ("best ion", "ion_identities:ion_identities", "Adduct type", "Adduct ion name"),
        "ion_mode": ("ionization_mode", "polarity"),
    },
)
_MINUTES = Layout((), spellings={"retention_time_s": ("row retention time", "Average Rt(min)")})
_OF_A_SPECTRUM = ("spectrumid", "ms2mzs")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum", re.IGNORECASE)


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
        return {name: taken_or_empty(values, index) for name, values in self.columns.items()}


def _ids_of(table: Table) -> list[str]:
    ids: list[str] = table.require_rows().filled_text("molecule_id").objects().tolist()
    if len(ids) > 1 and _TOTAL.fullmatch(ids[-1]):
        raise InputError(
            f"{table.where(len(ids) - 1)}: the last row is called {ids[-1]!r}, like a spreadsheet's row of "
            "totals; delete it, or move it up if it is a molecule"
        )
    return ids


def _require_distinct(table: Table, ids: Sequence[str], keys: Sequence[object], remedy: str) -> None:
    first_row: dict[object, int] = {}
    for row, key in enumerate(keys):
        if first_row.setdefault(key, row) != row:
            raise InputError(
                f"{table.where(row)}: molecule_id {ids[row]!r} is repeated from "
                f"{table.where(first_row[key])}; {remedy}"
            )


def unique_ids(table: Table) -> list[str]:
    ids = _ids_of(table)
    _require_distinct(table, ids, ids, "keep one row for each molecule")
    return ids


def _columns_of(table: Table, besides: Collection[str]) -> dict[str, Array]:
    names = [name for name in table.data.column_names if name not in ("molecule_id", *besides)]
    sources = {name: name for name in names if not is_index_name(name)}
    for ours in _OTHER_NAMES.spellings:
        if ours not in sources and (found := _OTHER_NAMES.matches(ours, names)):
            sources[ours] = names[found[0]]
    columns = {
        ours: table.numbers(theirs) if ours == "precursor_mz" else table.feature(theirs)
        for ours, theirs in sources.items()
    }
    if found := _MINUTES.matches("retention_time_s", names):
        columns.setdefault("retention_time_s", 60 * table.numbers(names[found[0]]))
    return columns


def molecules_of(table: Table, besides: Collection[str] = ()) -> Molecules:
    """From a table that `unique_ids` has checked."""
    return Molecules(table.name, table.text("molecule_id").objects().tolist(), _columns_of(table, besides))


def _read(source: Source, name: str, *, only_ids: bool) -> Table:
    try:
        return read_table(
            source, replace(_LAYOUT, optional=()) if only_ids else _LAYOUT, name, only_ours=only_ids
        )
    except NoColumnError as error:
        # MZmine's full export. A plain `id` is taken only beside the other columns that it always has.
        full_export = Layout(("molecule_id", "mz", "rt"), MOLECULE_COLUMNS, {"molecule_id": ("id",)})
        try:
            table = read_table(source, full_export, name)
        except NoColumnError:
            raise error from None
        # Only MZmine's `rt` is known to be in minutes, and it always writes the range too.
        if "rt_range:min" in table:
            return replace(table, data=table.data.append_column("row retention time", table.data["rt"]))
        return table


def read_molecules(source: Source) -> Molecules:
    """From a table with one row for each molecule, for each of a molecule's adducts, or for each spectrum."""
    table = _read(source, "molecules", only_ids=False)
    ids = _ids_of(table)
    own = [name for name in table.data.column_names if normal_name(name) in _OF_A_SPECTRUM]
    repeats = len(set(ids)) < len(ids)
    if own:
        own += [field.name for field in table.data.schema if pa.types.is_nested(field.type)]
    columns = _columns_of(table, own if repeats else [name for name in own if name.startswith("ms2_")])
    ions.require_modes_to_agree(columns, table.where)
    if repeats and not own:
        keys = list(zip(ids, labels_of(columns["adduct"]), strict=True)) if "adduct" in columns else ids
        remedy = (
            "keep one row for each molecule and adduct, or add a column spectrum_id if the rows are spectra"
        )
        _require_distinct(table, ids, keys, remedy)
    if repeats:
        ids, columns = by_molecule(ids, columns)
    ions.warn_of_unreadable_adducts(columns, ids, table.name)
    return Molecules(table.name, ids, columns)


def read_ids(source: Source, *, may_be_empty: bool = False) -> list[str]:
    """The distinct ids of any table, such as a sample submission or one with a row for each spectrum."""
    table = _read(source, "ids", only_ids=True)
    return [] if may_be_empty and not len(table) else list(dict.fromkeys(_ids_of(table)))


def require_shared_ids(
    ours: Collection[str],
    our_name: str,
    theirs: Collection[str],
    their_name: str,
    remedy: str = "make them agree",
) -> None:
    require_agreeing_ids(
        {our_name: ours, their_name if their_name != our_name else f"{their_name} again": theirs}, remedy
    )
