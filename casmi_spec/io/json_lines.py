"""Reading JSON Lines."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.json

from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.files import decoded, open_bytes, require_text

_BATCH_BYTES = 2**23
# Python writes these, although JSON has no such words. Strings are matched too, so that they are passed over.
_NOT_FINITE = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|-?Infinity|NaN')
_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list"}


def read_json_lines(path: Path, streaming: bool) -> Iterator[pa.Table]:
    first_line, is_empty = 1, True
    with open_bytes(path) as stream:
        while lines := stream.readlines(_BATCH_BYTES if streaming else -1):
            content = b"".join(lines).removeprefix(codecs.BOM_UTF8)
            require_text(content, path)
            decoded(content, path, first_line)
            if content and not content.isspace():
                try:
                    yield _parse(content)
                except pa.ArrowInvalid:
                    _explain(path, lines, first_line)
                    raise
                is_empty = False
            first_line += len(lines)
    if is_empty:
        raise InputError(f"{path}: is empty; it needs one JSON object on each line")


def _parse(content: bytes) -> pa.Table:
    if b"NaN" in content or b"Infinity" in content:
        content = _NOT_FINITE.sub(lambda match: match[1] or b"null", content)

    def parse(text_columns: Sequence[str]) -> pa.Table:
        return pyarrow.json.read_json(
            pa.BufferReader(content),
            pyarrow.json.ReadOptions(block_size=_BATCH_BYTES),
            pyarrow.json.ParseOptions(explicit_schema=pa.schema(dict.fromkeys(text_columns, pa.string()))),
        )

    data = parse(())
    # pyarrow takes an id such as 2024-05-01 for a timestamp.
    dated = [column.name for column in data.schema if pa.types.is_timestamp(column.type)]
    return parse(dated).select(data.column_names) if dated else data


def _explain(path: Path, lines: Sequence[bytes], first_line: int) -> None:
    """Raises for the first line at fault. Slow: for messages only."""
    kinds: dict[str, str] = {}
    for number, line in enumerate(lines, start=first_line):
        text = decoded(line, path).strip()
        try:
            record = json.loads(text or "{}")
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{path}:{number}: {clipped(text)!r} is not a JSON object; write one whole object on each line"
            ) from None
        for name, value in record.items():
            kind = _KINDS.get(type(value), "an object")
            if value is not None and kinds.setdefault(name, kind) != kind:
                raise InputError(
                    f"{path}:{number}: {clipped(name)!r} is {kind} here but {kinds[name]} above; "
                    "give it one type, and null for no value"
                ) from None
