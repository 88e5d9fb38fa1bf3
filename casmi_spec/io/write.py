"""The one way out for tables: atomic, in the format that the file's name says."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.errors import InputError, clipped, examples
from casmi_spec.core.files import PathLike, atomic_path, format_suffix, is_gzipped
from casmi_spec.io.arrow import Column
from casmi_spec.io.csv_text import csv_text
from casmi_spec.io.layout import distinct_names
from casmi_spec.io.read import JSON_LINES_SUFFIXES, PARQUET_SUFFIXES

_BATCH_ROWS = 2**15


def write_table(data: pa.Table | Mapping[str, Any], output: PathLike, inputs: Iterable[object] = ()) -> None:
    write_pieces([data if isinstance(data, pa.Table) else pa.table(data)], output, inputs)


def write_pieces(pieces: Iterable[pa.Table], output: PathLike, inputs: Iterable[object] = ()) -> None:
    """Write one or more pieces of a table, holding one at a time. Cells are written as they are."""
    path = Path(output)
    suffix = format_suffix(path)
    compression = "gzip" if is_gzipped(path) else None
    with atomic_path(path, inputs) as temporary, pa.output_stream(str(temporary), compression) as stream:
        is_named = suffix in PARQUET_SUFFIXES + JSON_LINES_SUFFIXES
        remaining = map(_with_distinct_names, pieces) if is_named else iter(pieces)
        first = next(remaining)
        whole = chain([first], remaining)
        if suffix in PARQUET_SUFFIXES:
            _parquet(whole, first.schema, stream, path)
            return
        if suffix in JSON_LINES_SUFFIXES:
            texts = _json_lines(_batches(whole))
        else:
            names = first.column_names
            alike = (_with_columns(piece, names, path) for piece in whole)
            texts = _delimited(_batches(alike), names, "\t" if suffix in (".tsv", ".tab") else ",")
        for text in texts:
            stream.write(text.encode())


def _with_distinct_names(piece: pa.Table) -> pa.Table:
    """Only delimited text can hold two columns of one name."""
    names = distinct_names(piece.column_names)
    return piece.rename_columns(names).replace_schema_metadata(piece.schema.metadata)


def _parquet(pieces: Iterable[pa.Table], schema: pa.Schema, stream: Any, path: Path) -> None:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetWriter(stream, schema) as writer:
            for piece in pieces:
                writer.write_table(_conformed(piece, schema, path))
    except pa.ArrowNotImplementedError as error:
        raise InputError(f"{path}: Parquet cannot hold a column ({error}); write .jsonl") from None


def _batches(pieces: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    return (batch for piece in pieces for batch in piece.to_batches(_BATCH_ROWS))


def _changed(path: Path, how: str) -> InputError:
    return InputError(
        f"{path}: the input's columns change part-way ({clipped(how, 200)}); "
        "give every row the same fields and types, or write .jsonl"
    )


def _with_columns(piece: pa.Table, names: list[str], path: Path) -> pa.Table:
    """Pieces of JSON Lines need not have the same fields."""
    if piece.column_names == names:
        return piece
    if new := [name for name in piece.column_names if name not in names]:
        raise _changed(path, f"{examples(new)} comes late")
    return pa.table(
        [piece[name] if name in piece.column_names else pa.nulls(len(piece)) for name in names], names
    )


def _conformed(piece: pa.Table, schema: pa.Schema, path: Path) -> pa.Table:
    alike = _with_columns(piece, schema.names, path)
    try:
        return alike if alike.schema.equals(schema) else alike.cast(schema)
    except (pa.ArrowException, ValueError) as error:
        raise _changed(path, str(error)) from None


def _json_lines(batches: Iterable[pa.RecordBatch]) -> Iterator[str]:
    encode = json.JSONEncoder(default=str).encode
    for batch in batches:
        finite = pa.record_batch([_finite_or_null(column) for column in batch.columns], batch.schema.names)
        yield "".join(encode(row) + "\n" for row in finite.to_pylist())


def _finite_or_null(column: Column) -> Column:
    """JSON has no word for NaN."""
    if not pa.types.is_floating(column.type):
        return column
    return pc.if_else(pc.is_finite(column.cast(pa.float64())), column, pa.nulls(len(column), column.type))


def _delimited(batches: Iterable[pa.RecordBatch], names: Sequence[str], delimiter: str) -> Iterator[str]:
    yield csv_text([names], delimiter)
    for batch in batches:
        yield csv_text(zip(*(column.to_pylist() for column in batch.columns), strict=True), delimiter)
