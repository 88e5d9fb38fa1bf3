"""Telling which engine wrote a file, from its own columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.file_kinds import kind_by_suffix
from casmi_spec.core.files import format_suffix, reading
from casmi_spec.importers.finding import files_under
from casmi_spec.importers.formats import FORMATS
from casmi_spec.importers.headers import Headers, may_be_table
from casmi_spec.io.archive import is_zip, unpacked

CANDIDATES = "candidates"
_FILES_OF_A_KIND = 20


def format_of(paths: Sequence[Path]) -> str:
    """The one format that the files fit, or `CANDIDATES` for tables with our own columns."""
    shown = [pair for path in paths for pair in _fitting(path)]
    besides = {file for name, _ in shown if name in FORMATS for file in FORMATS[name].also_writes}
    fitting = {name: file for name, file in shown if file not in besides}
    where = paths[0] if len(paths) == 1 else examples(paths)
    if len(fitting) > 1:
        found = " and ".join(f"{name} ({file})" for name, file in sorted(fitting.items()))
        raise InputError(
            f"{where}: fits the formats {found}; name the one that you mean, as in {max(fitting)}:{paths[0]}"
        )
    if not fitting:
        # A JSON document may be an engine's, whereas the other kinds never are.
        if (suffix := format_suffix(paths[0])) != ".json" and (kind := kind_by_suffix(suffix)):
            raise InputError(f"{where}: is {kind[0]}, which is not read as an engine's results; {kind[1]}")
        raise InputError(
            f"{where}: has neither a column 'molecule_id' nor the columns that an engine is known by; "
            f"write FORMAT:{paths[0]}, where FORMAT is one of {', '.join(FORMATS.available())}"
        )
    return next(iter(fitting))


def _fitting(path: Path) -> Iterator[tuple[str, str]]:
    """Each format that fits, with the name of a file that shows it."""
    formats = {name: FORMATS.named(name) for name in FORMATS.available()}
    with unpacked(path) if is_zip(path) else nullcontext(path) as root:
        with reading(root):
            root.stat()
            files = list(files_under(root)) if root.is_dir() else [root]
        for file in _sample(files) if root.is_dir() else files:
            headers = Headers(file, must_be_text=not root.is_dir())
            yield from ((name, file.name) for name, form in formats.items() if headers.show(form))
            if len(files) == 1 and not path.is_dir() and headers.fit([("molecule_id",)]):
                yield CANDIDATES, file.name


def _sample(files: Sequence[Path]) -> Iterator[Path]:
    """An engine may write thousands of files whose names differ only in their numbers. A few show the format."""
    seen: Counter[str] = Counter()
    for file in filter(may_be_table, sorted(files)):
        kind = re.sub(r"\d+", "", file.name)
        if seen[kind] < _FILES_OF_A_KIND and file.stat().st_size:
            seen[kind] += 1
            yield file
