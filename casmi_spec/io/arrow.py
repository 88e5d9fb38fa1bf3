"""Moving columns between Arrow and numpy.

pyarrow's own converters import pandas whenever it is installed, which takes longer than a warm `score`.
These go through buffers instead.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.arrays import Array, Bools, Floats, Ints

Column = Any
"""A pyarrow Array or ChunkedArray."""

_SLICE = 2**16


def _whole(column: Column) -> Column:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def _values(column: Column, arrow_type: Any, dtype: type) -> Array:
    array = _whole(column if column.type == arrow_type else column.cast(arrow_type, safe=False))
    if not len(array):
        return np.zeros(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, count=array.offset + len(array))[array.offset :]


def to_ints(column: Column) -> Ints:
    return _values(column, pa.int32(), np.int32)


def to_mask(column: Column) -> Bools:
    """Null counts as False."""
    known = pc.and_kleene(column, pc.is_valid(column)) if column.null_count else column
    return _values(known, pa.uint8(), np.uint8).astype(bool)


def to_floats(column: Column) -> Floats:
    """Null becomes NaN."""
    values = _values(column, pa.float64(), np.float64)
    return np.where(to_mask(pc.is_null(column)), np.nan, values) if column.null_count else values


def from_numpy(values: Array) -> Column:
    if values.dtype == bool:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    values = np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def from_texts(texts: Sequence[str]) -> Column:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def text_scalar(text: str) -> Any:
    return from_texts([text])[0]


def null_where(column: Column, absent: Bools) -> Column:
    return (
        pc.if_else(from_numpy(absent), pa.nulls(len(column), column.type), column) if absent.any() else column
    )


def take(column: Column, index: Ints) -> Column:
    return column.take(from_numpy(index))


def sorting_order(keys: Sequence[Array]) -> Ints:
    """The stable order by the first key, then by the second, and so on. It is several times as fast as lexsort."""
    table = pa.table({str(number): from_numpy(key) for number, key in enumerate(keys)})
    return to_ints(pc.sort_indices(table, [(name, "ascending") for name in table.column_names]))


def each_text(column: Column) -> Iterator[str]:
    """The strings one by one, without holding them all as Python objects."""
    for start in range(0, len(column), _SLICE):
        yield from column.slice(start, _SLICE).to_pylist()


def holds_byte(column: pa.ChunkedArray, byte: bytes) -> bool:
    """False only if no text has it. This searches the buffers, which is far quicker than searching the cells."""
    return any(byte in bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)


def is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def joined_lists(column: Column, separator: str) -> Column:
    """Each list as one text. A null among its items is written `None`, so that it keeps its place."""
    lists = _whole(column).cast(pa.large_list(pa.large_string()))
    items = pc.coalesce(lists.values, text_scalar("None"))
    joined = pc.binary_join(pa.LargeListArray.from_arrays(lists.offsets, items), text_scalar(separator))
    return pc.if_else(pc.is_valid(lists), joined, text_scalar(""))


def as_text(column: Column) -> Column:
    """Any scalar column as strings, with null as the empty string."""
    if pa.types.is_floating(column.type):
        # An id that pandas has made a float must not become 1.2345678901e+10.
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            column = column.cast(pa.int64())
    text = column if pa.types.is_string(column.type) else column.cast(pa.large_string())
    return pc.coalesce(text, from_texts([""]).cast(text.type)[0]) if text.null_count else text


@dataclass(frozen=True)
class Coded:
    """A text column as its distinct values and one integer for each row."""

    values: Column
    codes: Ints

    @classmethod
    def of(cls, column: Column) -> "Coded":
        if isinstance(column, pa.ChunkedArray) and column.num_chunks == 1:
            column = column.chunk(0)
        if isinstance(column, pa.DictionaryArray) and is_text(column.type.value_type):
            # Coding the indices again spares hashing every row's text, and drops the values that are not in use.
            used = column.indices.dictionary_encode(null_encoding="encode")
            values = cls.of(column.dictionary.take(used.dictionary))
            return values.rows(to_ints(used.indices))
        encoded = as_text(column).dictionary_encode()
        chunks = encoded.chunks if isinstance(encoded, pa.ChunkedArray) else [encoded]
        if not chunks:
            return cls(from_texts([]), np.zeros(0, np.int32))
        codes = np.concatenate([to_ints(chunk.indices) for chunk in chunks])
        return cls(chunks[-1].dictionary.cast(pa.large_string()), codes)

    @classmethod
    def constant(cls, text: str, rows: int) -> "Coded":
        return cls(from_texts([text]), np.zeros(rows, np.int32))

    @classmethod
    def joined(cls, parts: Sequence["Coded"]) -> "Coded":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.values) for part in parts)], dtype=np.int32)
        codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=False)])
        return cls(from_texts([]), codes).renamed(pa.concat_arrays([part.values for part in parts]))

    def renamed(self, values: Column) -> "Coded":
        """With each distinct value replaced by its counterpart in `values`, which may repeat."""
        if values.equals(self.values):
            return self
        merged = Coded.of(values)
        return Coded(merged.values, merged.codes[self.codes])

    def mapped(self, function: Callable[[str], str]) -> "Coded":
        return self.renamed(from_texts([function(text) for text in each_text(self.values)]))

    def rows(self, index: Ints | Bools) -> "Coded":
        return Coded(self.values, self.codes[index])

    def sorted(self) -> "Coded":
        """With only the values in use, in text order, so that codes no longer depend on row order."""
        used = np.flatnonzero(np.bincount(self.codes, minlength=len(self.values)))
        order = used[to_ints(pc.sort_indices(take(self.values, used)))]
        code = np.zeros(len(self.values), np.int32)
        code[order] = np.arange(len(order))
        return Coded(take(self.values, order), code[self.codes])

    def is_empty(self) -> Bools:
        empty: Bools = (to_ints(pc.binary_length(self.values)) == 0)[self.codes]
        return empty

    def among(self, texts: Collection[str]) -> Bools:
        """For each row, whether it has one of the texts."""
        found: Bools = to_mask(pc.is_in(self.values, value_set=from_texts(list(texts))))[self.codes]
        return found

    def distinct(self) -> list[str]:
        return list(self.values.to_pylist())

    def objects(self) -> Array:
        """One Python string for each row."""
        return np.array(self.distinct(), dtype=object)[self.codes]

    def column(self) -> Column:
        return take(self.values, self.codes)

    def dictionary(self) -> Column:
        """As `column`, without copying any text."""
        return pa.DictionaryArray.from_arrays(from_numpy(self.codes), self.values, safe=False)
