"""A project that has a folder for each query may say elsewhere what each query's id and precursor are."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from casmi_spec.importers.columns import ID
from casmi_spec.importers.finding import Found
from casmi_spec.importers.format import Format
from casmi_spec.importers.shapes import read_file
from casmi_spec.io.arrow import Coded
from casmi_spec.io.table import Table

_OF_THE_QUERY = ("precursor_mz", "retention_time_s")


def with_folder_summaries(read: Sequence[tuple[Found, Table]]) -> list[tuple[Found, Table]]:
    """Each table that has no ids, with the columns that its project's summary has for its folder."""
    projects: dict[Path, list[int]] = {}
    for index, (file, table) in enumerate(read):
        if file.form.folder_summary and not any(name.startswith(ID) for name in table.data.column_names):
            projects.setdefault(file.path.parent.parent / file.form.folder_summary, []).append(index)
    completed = list(read)
    for path, members in projects.items():
        facts = _facts(path, read[members[0]][0].form) if path.is_file() else {}
        # Ids from two sources could collide, so the summary serves all the folders or none.
        if all(read[index][0].name in facts for index in members):
            for index in members:
                file, table = read[index]
                added = {
                    name: Coded.constant(text, len(table)).column() for name, text in facts[file.name].items()
                }
                own = dict(zip(table.data.column_names, table.data.columns, strict=True))
                columns = {name: column.cast(pa.string()) for name, column in added.items()} | own
                completed[index] = file, replace(table, data=pa.table(columns))
    return completed


def _facts(path: Path, form: Format) -> dict[str, dict[str, str]]:
    """By the folder's name."""
    summary, key = read_file(path, form), ID + form.name_columns[0]
    if summary is None or key not in summary:
        return {}
    ids = [name for name in summary.data.column_names if name.startswith(ID) and name != key]
    columns = {
        name: summary.text_or_empty(name).objects() for name in (*ids, *_OF_THE_QUERY) if name in summary
    }
    columns = {name: values for name, values in columns.items() if name not in ids or all(values)}
    folders = summary.text(key).objects()
    return {
        folder: {name: values[row] for name, values in columns.items()} for row, folder in enumerate(folders)
    }
