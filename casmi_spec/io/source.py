"""What can be given as a table, and which extension names which format. Nothing here loads Arrow."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeGuard

from casmi_spec.core.files import PathLike, format_suffix, matching_paths


class Frame(Protocol):
    """A table in memory: a pandas or Polars DataFrame, or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


OneSource: TypeAlias = PathLike | Frame | Mapping[str, Any]
"""A path, a table in memory, or a mapping from column name to values."""
Source: TypeAlias = OneSource | Sequence[OneSource]
"""One table, or several that are read as one. A path may be a glob."""

PARQUET_SUFFIXES = (".parquet", ".pq")
FEATHER_SUFFIXES = (".feather", ".arrow", ".ipc", ".arrows")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def is_delimited(path: Path) -> bool:
    others = (*PARQUET_SUFFIXES, *FEATHER_SUFFIXES, *JSON_LINES_SUFFIXES, *WORKBOOK_SUFFIXES, ".zip")
    return format_suffix(path) not in others


def expand(sources: Source | Sequence[Source] | None) -> list[OneSource]:
    """One source or several as a list, with globs expanded (Windows shells do not) and each file once."""
    if sources is None:
        return []
    if is_path(sources):
        expanded: list[OneSource] = [*matching_paths(sources)]
    elif isinstance(sources, Sequence):
        expanded = [each for source in sources for each in expand(source)]
    else:
        return [sources]
    if len(expanded) < 2:
        return expanded
    return list({os.path.realpath(each) if is_path(each) else id(each): each for each in expanded}.values())
