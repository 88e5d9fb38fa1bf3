"""The structures of a table that may have millions of rows, and of a holdout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.core.arrays import Bools, Ints
from casmi_spec.core.errors import InputError, clipped, counted, examples, log
from casmi_spec.data.spectra import read_spectra_table
from casmi_spec.data.structures import smiles_in
from casmi_spec.data.truth import alternatives
from casmi_spec.io.layout import Layout
from casmi_spec.io.source import Source
from casmi_spec.io.table import Table


@dataclass(frozen=True)
class TableStructures:
    source: Source
    table: Table
    texts: list[str]
    """Distinct and sorted, so that row order plays no part."""
    of_row: Ints

    def check_readable(self, readable: Bools, skip: bool) -> int:
        """The number of rows whose structure is not readable, which is an error unless they may be skipped."""
        rows = np.flatnonzero(~readable[self.of_row])
        if not len(rows):
            return 0
        texts = examples(self.texts[index] for index in np.flatnonzero(~readable))
        problem = f"{self.table.where(rows[0])}: the structure cannot be read, in {counted(len(rows), 'row')}"
        if not skip:
            raise InputError(
                f"{problem} ({texts}), and could be a leak; correct or delete it, or pass --skip-unreadable"
            )
        log.warning(f"{problem} ({texts}); left out")
        return len(rows)


def read_structures(
    source: Source,
    name: str,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    several_in_a_cell: bool = False,
) -> TableStructures:
    """Of a Parquet file, only the structures and the named columns are read."""
    needed = tuple(dict.fromkeys(("smiles", *required)))
    layout = Layout(needed, tuple(column for column in optional if column not in needed))
    table = read_spectra_table(source, layout, name, only_ours=True).require_rows()
    smiles = smiles_in(table).sorted()
    texts = smiles.distinct()
    for index, cell in enumerate([] if several_in_a_cell else texts):
        if "," in cell and " |" not in cell and len(alternatives(cell)) > 1:
            where = table.where(int(np.argmax(smiles.codes == index)))
            raise InputError(f"{where}: {clipped(cell)!r} holds several structures; give each its own row")
    return TableStructures(source, table, texts, smiles.codes)


@dataclass(frozen=True)
class Holdout:
    """Molecules by their id; without a `molecule_id` column, each distinct cell is a molecule and its own id."""

    structures: TableStructures
    answers: dict[str, list[str]]
    """In the order of the ids; each with its accepted structures, sorted."""
    molecule_of_row: Ints

    @property
    def texts(self) -> list[str]:
        return sorted({text for texts in self.answers.values() for text in texts})

    def require_readable(self, readable: Bools) -> None:
        """`readable` is for `texts`."""
        unreadable = {text for text, fine in zip(self.texts, readable, strict=True) if not fine}
        for index, cell in enumerate(self.structures.texts):
            if not unreadable.isdisjoint(_accepted(cell)):
                where = self.structures.table.where(int(np.argmax(self.structures.of_row == index)))
                raise InputError(
                    f"{where}: the structure {clipped(cell)!r} cannot be read or has no key, so it cannot be "
                    "held out; correct it, or delete the row"
                )


def _accepted(cell: str) -> list[str]:
    return alternatives(cell) or [cell]


def read_holdout(source: Source) -> Holdout:
    structures = read_structures(
        source, "holdout", optional=("molecule_id", "spectrum_id"), several_in_a_cell=True
    )
    table = structures.table
    has_ids = "molecule_id" in table and not table.text("molecule_id").is_empty().all()
    ids = (table.filled_text("molecule_id") if has_ids else smiles_in(table)).sorted()
    names = ids.distinct()
    answers: dict[str, set[str]] = {name: set() for name in names}
    for molecule, cell in np.unique([ids.codes, structures.of_row], axis=1).T:
        answers[names[molecule]].update(_accepted(structures.texts[cell]))
    return Holdout(structures, {name: sorted(texts) for name, texts in answers.items()}, ids.codes)
