"""Inputs of any kind: an engine's files, known by their own columns or named as FORMAT:PATH, or candidates."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import bare_name, matching_paths
from casmi_spec.importers.convert import import_candidates
from casmi_spec.importers.formats import FORMATS, format_name
from casmi_spec.importers.recognising import CANDIDATES, format_of
from casmi_spec.importers.result import Imported
from casmi_spec.io.source import Source, is_path


@dataclass(frozen=True)
class Input:
    name: str
    """The name of its channel, unless its rows carry their own."""
    table: Source
    """An engine's files as a candidates table, or a candidates table as it was given."""
    format: str
    id_column: str
    paths: list[Path]
    imported: Imported | None = None


def read_inputs(
    sources: Source | Sequence[Source] | Mapping[str, Source], molecules: Source | None = None
) -> list[Input]:
    """Each source as a candidates table. A mapping names their channels. `molecules` goes to the importers."""
    if isinstance(sources, Mapping) and "molecule_id" not in sources:
        listed, names = [_with_format(source) for source in sources.values()], list(sources)
    else:
        listed = list(_one_by_one(sources))
        names = _channel_names(listed)
    inputs = []
    for name, (format, source) in zip(names, listed, strict=True):
        if format == CANDIDATES or not is_path(source):
            paths = matching_paths(source) if is_path(source) else []
            inputs.append(Input(name, source, format, "molecule_id", paths))
        else:
            # Naming a table's channel would vouch that its rows are one engine's.
            is_default = format == "table" and name == bare_name(Path(source))
            imported = import_candidates(
                format, source, channel=None if is_default else name, molecules=molecules
            )
            inputs.append(
                Input(name, imported.coded_table, format, imported.id_column, imported.paths, imported)
            )
    return inputs


def _one_by_one(sources: Source | Sequence[Source]) -> Iterator[tuple[str, Source]]:
    """A glob of candidates tables is several inputs, whereas a glob of an engine's files is one."""
    if isinstance(sources, Sequence) and not isinstance(sources, str):
        yield from (found for each in sources for found in _one_by_one(each))
        return
    format, source = _with_format(sources)
    if format == CANDIDATES and is_path(source):
        yield from ((format, path) for path in matching_paths(source))
    else:
        yield format, source


def _with_format(source: Source) -> tuple[str, Source]:
    if not is_path(source):
        return CANDIDATES, source
    prefix, colon, rest = os.fspath(source).partition(":")
    # One letter before the colon is a Windows drive.
    if colon and len(prefix) > 1 and not {"/", "\\"} & set(prefix) and not os.path.exists(source):  # noqa: PTH110
        if not rest:
            raise InputError(f"{source}: names no file; write the path straight after the colon")
        if prefix != CANDIDATES:
            FORMATS.named(format_name(prefix))
        return format_name(prefix), os.path.expanduser(rest)  # noqa: PTH111
    return format_of(matching_paths(source)), source


def _channel_names(listed: Sequence[tuple[str, Source]]) -> list[str]:
    """The plainest names that differ: the format's, then the file's, then the folder's and the file's."""
    choices = []
    for number, (format, source) in enumerate(listed, start=1):
        if is_path(source):
            path = Path(source).resolve()
            own = [bare_name(path), f"{path.parent.name}_{bare_name(path)}", str(path)]
        else:
            own = [CANDIDATES, f"{CANDIDATES}_{number}"]
        choices.append(own if format in (CANDIDATES, "table") else [format, *own])
    while repeated := [name for name, uses in Counter(each[0] for each in choices).items() if uses > 1]:
        if all(len(each) == 1 for each in choices if each[0] in repeated):
            raise InputError(f"{examples(repeated)} is given twice; name each input once")
        choices = [each[1:] if each[0] in repeated and len(each) > 1 else each for each in choices]
    return [each[0] for each in choices]
