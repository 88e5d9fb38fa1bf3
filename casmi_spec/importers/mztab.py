"""The evidence section of an mzTab-M file."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import run_starts
from casmi_spec.core.errors import InputError
from casmi_spec.importers.format import Format
from casmi_spec.io.arrow import Coded, from_numpy, from_texts
from casmi_spec.io.layout import Layout
from casmi_spec.io.table import Table

_MEASURE = "id_confidence_measure[1]"


def evidence_of(text: str, path: Path, form: Format) -> Table:
    """The rows, with a `score` and, where the file's ranks show it, `lower_is_better`."""
    lines = [line.split("\t") for line in re.split("\r\n?|\n", text)]
    header = next((cells for cells in lines if cells[0].strip() == "SEH"), None)
    if header is None:
        raise InputError(f"{path}: has no line that starts with SEH and a tab; give {form.expects}")
    while not header[-1].strip():
        header.pop()
    layout = Layout(("evidence_input_id", "smiles", "rank"), (_MEASURE,), remedy=f"give {form.expects}")
    names = layout.resolve(header, str(path))
    numbers = [number for number, cells in enumerate(lines) if cells[0].strip() == "SME"]
    for number in numbers:
        if len(lines[number]) < len(names) or "".join(lines[number][len(names) :]).strip():
            raise InputError(
                f"{path}:{number + 1}: the row has {len(lines[number])} fields but the SEH line has "
                f"{len(names)}; mend the row, or export the file again"
            )
    columns = {name: from_texts([lines[row][at] for row in numbers]) for at, name in enumerate(names)}
    table = Table(str(path), pa.table(columns), place=lambda row: f"{path}:{numbers[row] + 1}")
    if not numbers:
        return table
    # Evidence for a formula alone is no candidate, so it has no say in which column is the score.
    structures = [~table.text_or_empty(name).is_empty() for name in ("smiles", "inchi") if name in table]
    column, direction = _score_of(table.rows(np.flatnonzero(np.any(structures, axis=0))))
    columns |= {
        "score": from_numpy(table.numbers(column)),
        "lower_is_better": Coded.constant(direction, len(table)).column(),
    }
    return Table(table.name, pa.table(columns), place=table.place)


def _score_of(table: Table) -> tuple[str, str]:
    """The format leaves a measure's direction open, so the first is used only if it agrees with the ranks."""
    if len(table) and _MEASURE in table and np.isfinite(measure := table.numbers(_MEASURE)).all():
        query, rank = table.text("evidence_input_id").codes, table.numbers("rank")
        order = np.lexsort((rank, query))
        is_step = ~run_starts(query[order])[1:] & (np.diff(rank[order]) > 0)
        steps = set(np.sign(np.diff(measure[order]))[is_step])
        if steps in (set(), {-1}, {1}):
            return _MEASURE, {-1: "false", 1: "true", 0: ""}[int(sum(steps))]
    return "rank", "true"
