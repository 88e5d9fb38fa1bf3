"""A result's tables as data: the numbers behind each cell, and not the text that a page shows."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pyarrow as pa

from casmi_spec.core.errors import CasmiSpecError, InputError, suggestion
from casmi_spec.core.results import CarriedTables, Result
from casmi_spec.io.layout import distinct_names
from casmi_spec.report.page import Cell, Number, PageTable, by_name, page_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_NAMES = 30


def report_tables(result: Result) -> dict[str, pa.Table]:
    """The tables of the result's page or, if it has none, one row of the result's plain fields."""
    if shown := by_name(page_of(result), PageTable):
        return {name: _data_of(table) for name, table in shown.items()}
    return {"summary": pa.table({name: [value] for name, value in _fields(result).items()})}


def _fields(result: Result) -> dict[str, Cell]:
    """The fields that hold one value, and those that hold a value for each of several names."""
    fields: dict[str, object] = {}
    for field, value in result.model_dump(exclude={"signature"}).items():
        if isinstance(value, dict) and len(value) <= _MOST_NAMES:
            fields |= {f"{field}: {key}": item for key, item in value.items()}
        else:
            fields[field] = value
    return {name: value for name, value in fields.items() if isinstance(value, str | int | float | None)}


def table_names(result: Result, carried: CarriedTables) -> list[str]:
    return list(dict.fromkeys([*carried.tables, *report_tables(result)]))


def table_named(result: Result, carried: CarriedTables, name: str | None) -> pa.Table:
    if name is None:
        name = next(iter(carried.tables), None)
    if name is not None and name in carried.tables:
        table = carried.made(name)
        return table if isinstance(table, pa.Table) else pa.table(dict(table))
    shown = report_tables(result)
    if name is not None and name not in shown:
        raise InputError(f"this result has no table {name!r}; {suggestion(name, [*carried.tables, *shown])}")
    return shown[name or next(iter(shown))]


def frame_of(table: pa.Table) -> "pd.DataFrame":
    if not find_spec("pandas"):
        raise CasmiSpecError("a DataFrame needs pandas; run `pip install pandas`, or call to_arrow()")
    return table.to_pandas()


def _data_of(table: PageTable) -> pa.Table:
    columns = [
        column
        for at, header in enumerate(table.columns)
        for column in _columns(header or ("note" if at else "name"), [row[at] for row in table.rows])
    ]
    return pa.table([values for _, values in columns], distinct_names([name for name, _ in columns]))


def _columns(header: str, cells: Sequence[Cell]) -> Iterator[tuple[str, pa.Array]]:
    """A column of intervals becomes two, for their low and high ends."""
    intervals = [cell.ci if isinstance(cell, Number) else None for cell in cells]
    values = [_value(cell) for cell in cells]
    if not any(intervals) or any(value is not None for value in values):
        yield header, _array(values)
    if any(intervals):
        for end, word in enumerate(("low", "high")):
            yield f"{header} {word}", _array([ci and ci[end] for ci in intervals])


def _value(cell: Cell) -> Cell:
    if isinstance(cell, Number):
        return cell.value
    return None if cell == "" else cell


def _array(values: Sequence[Cell]) -> pa.Array:
    if any(isinstance(value, str) for value in values):
        return pa.array([None if value is None else str(value) for value in values], pa.string())
    return pa.array(values, None if any(value is not None for value in values) else pa.float64())
