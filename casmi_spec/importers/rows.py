"""The rows of all an engine's files, as one set of columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from casmi_spec.core.arrays import Floats, Ints
from casmi_spec.core.progress import tracked
from casmi_spec.importers.finding import Found
from casmi_spec.importers.formats import Format
from casmi_spec.importers.naming import id_in
from casmi_spec.importers.shapes import read_file
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.table import Table, as_smiles, unless_null


@dataclass(frozen=True)
class Rows:
    """An id or a structure that is missing is the empty string."""

    files: list[Found]
    locators: list[Callable[[int], str]]
    file: Ints
    molecule: Coded
    smiles: Coded
    score: Floats
    part: Coded
    channel: Coded
    spectrum: Coded

    def where(self, row: int) -> str:
        file = int(self.file[row])
        return self.locators[file](row - int(np.searchsorted(self.file, file)))


def read_rows(found: Sequence[Found], form: Format, *, files_are_spectra: bool) -> Rows | None:
    """From the files that list anything; None if none does."""
    read = [(file, table) for file in tracked(found, "files") if (table := read_file(file.path, form))]
    if not read:
        return None

    def column(name: str, default: Callable[[Found], str] = lambda _: "") -> Coded:
        return Coded.joined(
            [
                table.written_text(name) if name in table else Coded.constant(default(file), len(table))
                for file, table in read
            ]
        ).mapped(str.strip)

    smiles = column("smiles").mapped(unless_null)
    if smiles.is_empty().any():
        smiles = _either(smiles, column("inchi").mapped(_as_inchi))
    return Rows(
        files=[file for file, _ in read],
        locators=[table.locator() for _, table in read],
        file=np.repeat(np.arange(len(read)), [len(table) for _, table in read]),
        molecule=Coded.joined([_ids(file, table, form) for file, table in read]),
        smiles=as_smiles(smiles).mapped(lambda text: "" if text.startswith("InChI=") else text),
        score=np.concatenate([table.numbers("score") for _, table in read]),
        part=column("part", lambda file: file.part),
        channel=column("channel"),
        spectrum=column("spectrum_id", lambda file: file.relative if files_are_spectra else ""),
    )


def _ids(file: Found, table: Table, form: Format) -> Coded:
    if "better_id" in table and not (better := table.text("better_id").mapped(unless_null)).is_empty().all():
        return better
    if "molecule_id" in table:
        ids = table.text("molecule_id")
        # Scan numbers start again in each spectrum file.
        if "id_within" in table and len((within := table.text("id_within")).values) > 1:
            return Coded.of(pc.binary_join_element_wise(within.column(), ids.column(), from_texts([":"])[0]))
        return ids
    if "source_name" in table:
        return table.text("source_name").mapped(lambda name: id_in(name, form.id_in_name))
    return Coded.constant(id_in(file.name, form.id_in_name).strip(), len(table))


def _as_inchi(text: str) -> str:
    """Libraries hold InChIs in quotes, and without their prefix."""
    match = re.fullmatch(r'"*(?:InChI=)?(1S?/[^"]+)"*', text)
    return f"InChI={match[1]}" if match else ""


def _either(first: Coded, second: Coded) -> Coded:
    rows = np.arange(len(first.codes))
    return Coded.joined([first, second]).rows(rows + len(rows) * first.is_empty())
