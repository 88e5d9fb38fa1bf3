"""Telling which engine wrote a file, from its own columns."""

from collections.abc import Sequence
from pathlib import Path

from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import reading
from casmi_spec.importers.finding import files_under, has_columns, possible_headers
from casmi_spec.importers.formats import FORMATS
from casmi_spec.io.read import is_delimited

CANDIDATES = "candidates"


def format_of(paths: Sequence[Path]) -> str:
    """The one format that the files fit, or `CANDIDATES` for tables with our own columns."""
    fitting: dict[str, Path] = {}
    for root in paths:
        with reading(root):
            root.stat()
        if root.is_dir():
            fitting |= {name: path for path in files_under(root) for name in _engines(path)}
        elif not is_delimited(root) or has_columns(possible_headers(root), ("molecule_id",)):
            fitting[CANDIDATES] = root
        else:
            fitting |= dict.fromkeys(_engines(root), root)
    where = paths[0] if len(paths) == 1 else examples(paths)
    if len(fitting) > 1:
        found = " and ".join(f"{name} ({path.name})" for name, path in sorted(fitting.items()))
        raise InputError(
            f"{where}: fits the formats {found}; name the one you mean, as {min(fitting)}:{paths[0]}"
        )
    if not fitting:
        raise InputError(
            f"{where}: has neither a column 'molecule_id' nor the columns of an engine that is known by them; "
            f"write FORMAT:{paths[0]}, where FORMAT is one of {', '.join(FORMATS)}"
        )
    return next(iter(fitting))


def _engines(path: Path) -> list[str]:
    headers = possible_headers(path)
    return [
        name
        for name, form in FORMATS.items()
        if any(has_columns(headers, each.marks) for each in (form, *form.other_lists.values()))
    ]
