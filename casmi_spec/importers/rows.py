"""The rows of all an engine's files, as one set of columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.core.progress import tracked
from casmi_spec.data.columns import readable_numbers
from casmi_spec.data.structures import as_smiles
from casmi_spec.importers.finding import Found
from casmi_spec.importers.ids import either, ids_of, within
from casmi_spec.importers.shapes import read_file
from casmi_spec.importers.summaries import with_folder_summaries
from casmi_spec.io.arrow import Coded, from_texts, text_scalar, to_floats
from casmi_spec.io.table import Table


@dataclass(frozen=True)
class Rows:
    """An id or a structure that is missing is the empty string."""

    files: list[Found]
    file: Ints
    table: Table
    """Every column that the format knows, as text."""
    molecule: Coded
    id_sources: list[str]
    smiles: Coded
    score: Floats
    _texts: dict[str, Coded] = field(default_factory=dict)
    _numbers: dict[str, Floats] = field(default_factory=dict)

    def text(self, column: str) -> Coded:
        """Empty where a file lacks the column, or a cell says that it has no value."""
        if column not in self.table:
            return Coded.constant("", len(self.file))
        if column not in self._texts:
            self._texts[column] = self.table.text_or_empty(column)
        return self._texts[column]

    def numbers(self, column: str) -> Floats:
        """For a description. It is read once, so that an unreadable cell is reported once."""
        if column not in self._numbers:
            texts = self.text(column)
            pointed = texts.renamed(pc.replace_substring(texts.values, ",", "."))
            self._numbers[column] = readable_numbers(self.table, column, pointed)
        return self._numbers[column]

    def by_file(self, texts: Sequence[str]) -> Coded:
        """One text for each file, as one for each row."""
        return Coded.of(from_texts(texts)).rows(self.file)


def read_rows(found: Sequence[Found]) -> Rows | None:
    """From the files that list anything; None if none does."""
    read = [(file, table) for file in tracked(found, "files") if (table := read_file(file.path, file.form))]
    if not read:
        return None
    read = with_folder_summaries(read)
    files, tables = [file for file, _ in read], [table for _, table in read]
    file_of_row = np.repeat(np.arange(len(read)), [len(table) for table in tables])
    whole = _as_one(tables, file_of_row)
    named = [ids_of(file, table, alone=len(found) == 1) for file, table in read]
    ids, sources = Coded.joined([ids for ids, _ in named]), sorted({source for _, source in named})
    if "id_within" in whole and len(set((scope := whole.text("id_within")).distinct()) - {""}) > 1:
        ids, sources = within(scope, ids), [f"{files[0].form.columns['id_within'][0]}:{sources[0]}"]
    from_library = np.array([file.form.role == "library" for file in files])[file_of_row]
    score = np.concatenate([_scores(file, table) for file, table in read])
    return Rows(files, file_of_row, whole, ids, sources, _structures(whole, from_library), score)


def _as_one(tables: Sequence[Table], file_of_row: Ints) -> Table:
    texts = []
    for table in tables:
        data = table.data.drop_columns("score")
        if any(kind != pa.string() for kind in data.schema.types):
            data = pa.table({name: table.written_text(name).column() for name in data.column_names})
        texts.append(data)
    places = [table.locator() for table in tables]

    def place(row: int) -> str:
        file = int(file_of_row[row])
        return places[file](row - int(np.searchsorted(file_of_row, file)))

    return Table(tables[0].name, pa.concat_tables(texts, promote_options="permissive"), place=place)


def _scores(file: Found, table: Table) -> Floats:
    """No engine groups thousands, so in an engine's own file a comma marks decimals."""
    if file.form.any_table or not pa.types.is_string(table.data["score"].type):
        return table.numbers("score")
    try:
        return to_floats(table.data["score"])
    except pa.ArrowInvalid:
        pointed = pc.replace_substring(table.data["score"], ",", ".")
        return replace(table, data=pa.table({"score": pointed})).numbers("score")


def _structures(table: Table, from_library: Bools) -> Coded:
    """The SMILES, or else the InChI as SMILES."""
    smiles = table.text_or_empty("smiles")
    unusable = smiles.is_empty()
    if "inchi" in table and (unusable.any() or from_library.any()):
        inchi = table.text("inchi").mapped(_as_inchi)
        # People type a library's structures. Other engines write theirs, so parsing them would only cost time.
        typed = from_library & ~unusable & ~inchi.is_empty()
        parsed = lookup.compositions(smiles.rows(typed).sorted().distinct())
        broken = np.array([text in parsed and not parsed[text][0] for text in smiles.distinct()])
        smiles = either(smiles, inchi, unusable | (typed & broken[smiles.codes])).sorted()
    smiles = as_smiles(smiles)
    return smiles.renamed(pc.if_else(pc.starts_with(smiles.values, "InChI="), text_scalar(""), smiles.values))


def _as_inchi(text: str) -> str:
    """Libraries hold InChIs in quotes, and without their prefix."""
    match = re.fullmatch(r'"*(?:InChI=)?(1S?/[^"]+)"*', text)
    return f"InChI={match[1]}" if match else ""
