"""The one way out for tables: atomic, in the format that the file's name says."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.errors import InputError, clipped, examples
from casmi_spec.core.files import PathLike, atomic_path, compression_of, format_suffix
from casmi_spec.io.arrow import Column, from_texts, is_text
from casmi_spec.io.csv_text import csv_text
from casmi_spec.io.layout import distinct_names
from casmi_spec.io.source import JSON_LINES_SUFFIXES, PARQUET_SUFFIXES

_BATCH_ROWS = 2**15
_DELIMITERS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t", ".tabular": "\t", ".psv": "|"}
_FEATHER_FILES = (".feather", ".arrow", ".ipc")
_WRITABLE = (*_DELIMITERS, *PARQUET_SUFFIXES, *JSON_LINES_SUFFIXES, *_FEATHER_FILES, ".xlsx")
_STARTS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def is_writable(output: PathLike) -> bool:
    path = Path(output)
    return format_suffix(path) in _WRITABLE and not (format_suffix(path) == ".xlsx" and compression_of(path))


def require_writable(*outputs: PathLike | None) -> None:
    """Refuse an extension that no table is written in. Call it before any long work."""
    for output in outputs:
        if output is not None and not is_writable(output):
            raise InputError(
                f"{output}: a table cannot be written with this extension; name it .csv, .tsv, .jsonl, .parquet, "
                ".feather or .xlsx (add .gz, .bz2, .zst or .lz4 to compress text)"
            )


def write_table(
    data: pa.Table | Mapping[str, Any],
    output: PathLike,
    inputs: Iterable[object] = (),
    *,
    for_spreadsheet: bool = False,
) -> None:
    """With `for_spreadsheet`, delimited text gets an apostrophe before text that would be run as a formula."""
    table = data if isinstance(data, pa.Table) else pa.table(data)
    if for_spreadsheet and format_suffix(Path(output)) in _DELIMITERS:
        names = _without_formulas(from_texts(table.column_names)).to_pylist()
        table = pa.table([_without_formulas(column) for column in table.columns], names)
    write_pieces([table], output, inputs)


def write_pieces(pieces: Iterable[pa.Table], output: PathLike, inputs: Iterable[object] = ()) -> None:
    """Write one or more pieces of a table, holding one at a time. Cells are written as they are."""
    require_writable(output)
    path = Path(output)
    suffix = format_suffix(path)
    with atomic_path(path, inputs) as temporary:
        remaining = iter(pieces) if suffix in _DELIMITERS else map(_with_distinct_names, pieces)
        first = next(remaining)
        whole, names = chain([first], remaining), first.column_names
        alike = _batches(_with_columns(piece, names, path) for piece in whole)
        if suffix == ".xlsx":
            from casmi_spec.io.write_workbook import write_workbook

            write_workbook(map(_finite, alike), names, temporary, path)
            return
        with pa.output_stream(str(temporary), compression_of(path)) as stream:
            if suffix in _DELIMITERS:
                stream.writelines(map(str.encode, _delimited(alike, names, _DELIMITERS[suffix])))
            elif suffix in JSON_LINES_SUFFIXES:
                stream.writelines(map(str.encode, _json_lines(_batches(whole))))
            else:
                _columnar(whole, first.schema, stream, path)


def _without_formulas(column: Column) -> Column:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if not is_text(kind):
        return column
    return pc.replace_substring_regex(column.cast(kind), _STARTS_A_FORMULA, r"'\1", max_replacements=1)


def _with_distinct_names(piece: pa.Table) -> pa.Table:
    """Only delimited text can hold two columns of one name."""
    names = distinct_names(piece.column_names)
    return piece.rename_columns(names).replace_schema_metadata(piece.schema.metadata)


def _columnar(pieces: Iterable[pa.Table], schema: pa.Schema, stream: Any, path: Path) -> None:
    import pyarrow.parquet as pq

    open_writer, rows_together = pq.ParquetWriter, None
    if format_suffix(path) in _FEATHER_FILES:
        # A Feather file cannot change a dictionary from one piece to the next.
        fields = [
            each.with_type(each.type.value_type) if pa.types.is_dictionary(each.type) else each
            for each in schema
        ]
        open_writer, rows_together = pa.ipc.new_file, _BATCH_ROWS
        schema = pa.schema(fields, schema.metadata)
    try:
        with open_writer(stream, schema) as writer:
            for piece in pieces:
                writer.write_table(_conformed(piece, schema, path), rows_together)
    except pa.ArrowNotImplementedError as error:
        raise InputError(f"{path}: this format cannot hold a column ({error}); write .jsonl") from None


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
        yield "".join(encode(row) + "\n" for row in _finite(batch).to_pylist())


def _finite(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Neither JSON nor a workbook has a word for NaN."""
    return pa.record_batch([_finite_or_null(column) for column in batch.columns], batch.schema.names)


def _finite_or_null(column: Column) -> Column:
    if not pa.types.is_floating(column.type):
        return column
    return pc.if_else(pc.is_finite(column.cast(pa.float64())), column, pa.nulls(len(column), column.type))


def _delimited(batches: Iterable[pa.RecordBatch], names: Sequence[str], delimiter: str) -> Iterator[str]:
    yield csv_text([names], delimiter)
    for batch in batches:
        yield csv_text(zip(*map(_cells, batch.columns), strict=True), delimiter)


def _cells(column: Column) -> list[object]:
    """Python would write `True` and `b'CCO'`, where Arrow writes `true` and `CCO`."""
    if column.type in (pa.bool_(), pa.binary(), pa.large_binary()):
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.large_string())
    return list(column.to_pylist())
