"""The one way out for tables: atomic, in the format that the file's name says."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.files import PathLike, atomic_path, format_suffix, is_gzipped
from casmi_spec.tables.read import JSON_LINES_SUFFIXES, PARQUET_SUFFIXES

_BATCH_ROWS = 2**15


def write_table(data: pa.Table | Mapping[str, Any], output: PathLike, inputs: Iterable[object] = ()) -> None:
    write_pieces([data if isinstance(data, pa.Table) else pa.table(data)], output, inputs)


def write_pieces(pieces: Iterable[pa.Table], output: PathLike, inputs: Iterable[object] = ()) -> None:
    """Write one or more pieces of a table, holding one at a time. Cells are written as they are."""
    path = Path(output)
    suffix = format_suffix(path)
    compression = "gzip" if is_gzipped(path) else None
    with atomic_path(path, inputs) as temporary, pa.output_stream(str(temporary), compression) as stream:
        remaining = iter(pieces)
        first = next(remaining)
        alike = chain([first], (_conformed(piece, first.schema, path) for piece in remaining))
        if suffix in PARQUET_SUFFIXES:
            import pyarrow.parquet as pq

            with pq.ParquetWriter(stream, first.schema) as writer:
                for piece in alike:
                    writer.write_table(piece)
            return
        batches = (batch for piece in alike for batch in piece.to_batches(_BATCH_ROWS))
        if suffix in JSON_LINES_SUFFIXES:
            texts = _json_lines(batches)
        else:
            texts = _delimited(batches, first.column_names, "\t" if suffix in (".tsv", ".tab") else ",")
        for text in texts:
            stream.write(text.encode())


def _conformed(piece: pa.Table, schema: pa.Schema, path: Path) -> pa.Table:
    if piece.schema.equals(schema):
        return piece
    try:
        return pa.concat_tables([schema.empty_table(), piece], promote_options="permissive").cast(schema)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(
            f"{path}: the input's columns change part-way ({clipped(str(error), 200)}); "
            "give every row the same fields and types"
        ) from None


def _json_lines(batches: Iterable[pa.RecordBatch]) -> Iterator[str]:
    for batch in batches:
        yield "".join(json.dumps(row, default=str) + "\n" for row in batch.to_pylist())


def _delimited(batches: Iterable[pa.RecordBatch], names: Sequence[str], delimiter: str) -> Iterator[str]:
    def text_of(rows: Iterable[Sequence[object]]) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
        return buffer.getvalue()

    yield text_of([names])
    for batch in batches:
        yield text_of(zip(*(column.to_pylist() for column in batch.columns), strict=True))
