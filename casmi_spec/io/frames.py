"""Tables in memory as Arrow tables, and Arrow's many types as the few that the readers handle."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.io.arrow import is_list


def from_memory(source: Any, name: str) -> pa.Table:
    try:
        if hasattr(source, "select_dtypes"):
            return _from_pandas(source)
        if isinstance(source, Mapping):
            return pa.table({str(column): _one_type(cells) for column, cells in source.items()})
        # A lazy Polars frame has no data until it is collected.
        whole = (
            source.collect() if hasattr(source, "collect_schema") and hasattr(source, "collect") else source
        )
        return whole if isinstance(whole, pa.Table) else pa.table(whole)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name}: a {type(source).__name__} cannot be read as a table ({clipped(str(error), 200)}); "
            "pass a path, a pandas or Polars DataFrame, or an Arrow table"
        ) from None


def _from_pandas(frame: Any) -> pa.Table:
    if any(frame.index.names) and not set(frame.index.names) & set(frame):
        frame = frame.reset_index()
    return pa.table([_one_type(cells) for _, cells in frame.items()], [str(name) for name in frame.columns])


def _one_type(cells: Any) -> Any:
    """A column of mixed Python objects has no Arrow type. It becomes text, or lists of text if any cell is one."""
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        return cells
    if isinstance(cells, str):
        raise TypeError(f"a column is the single text {clipped(cells)!r}, not a list")
    if hasattr(cells, "__arrow_c_stream__") and not hasattr(cells, "iloc"):
        return pa.chunked_array(cells)
    holds_objects = not hasattr(cells, "dtype") or cells.dtype == object
    # Arrow would take a text among lists for a list of its characters.
    if holds_objects and str in (types := set(map(type, cells))) and any(map(_is_list_type, types)):
        return _as_lists(cells)
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        if any(_is_list_type(type(cell)) for cell in cells):
            return _as_lists(cells)
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _is_list_type(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, str | bytes | Mapping)


def _as_lists(cells: Iterable[Any]) -> Any:
    return pa.array([list(map(str, cell if _is_list_type(type(cell)) else [cell])) for cell in cells])


def with_plain_types(data: pa.Table) -> pa.Table:
    """Few of Arrow's functions take the view types, which Polars and DuckDB write."""
    for index, field in enumerate(data.schema):
        if (plain := _plain_type(field.type)) != field.type:
            data = data.set_column(index, field.name, _cast(data.column(index), plain))
    return data


def _plain_type(kind: Any) -> Any:
    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    if pa.types.is_dictionary(kind) and (values := _plain_type(kind.value_type)) != kind.value_type:
        return pa.dictionary(kind.index_type, values)
    if _is_list_view(kind) or (is_list(kind) and _plain_type(kind.value_type) != kind.value_type):
        return pa.large_list(_plain_type(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain_type(field.type)) for field in kind])
    return kind


def _is_list_view(kind: Any) -> bool:
    return bool(pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind))


def _cast(column: Any, kind: Any) -> Any:
    # Arrow's own cast of a list view gives wrong offsets.
    return pa.array(column.to_pylist(), kind) if _is_list_view(column.type) else column.cast(kind)
