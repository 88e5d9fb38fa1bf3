"""The answers."""

import re
from dataclasses import dataclass

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Ints, connected_groups
from casmi_spec.core.errors import InputError, clipped, counted, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.molecules import MOLECULE_COLUMNS, Molecules, molecules_of, unique_ids
from casmi_spec.data.stamp import has_trusted_keys
from casmi_spec.data.structures import smiles_in
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
from casmi_spec.io.source import Source
from casmi_spec.io.table import Table

_LAYOUT = Layout(("molecule_id", "smiles"), ("key", *MOLECULE_COLUMNS))
# The commas inside a CXSMILES extension, as in `CC=CC=CC |t:1,3|`, do not part alternatives.
_ALTERNATIVE = re.compile(r"(?:\s\|[^|]*\||[^,])+")


@dataclass(frozen=True)
class Truth:
    """Molecules in the order of their ids, whatever the order of the file."""

    molecules: Molecules
    written_ids: list[str]
    """With any stray spaces, which the contest's comparison would keep."""
    answers: list[tuple[str, ...]]
    keys: list[frozenset[str]]

    @property
    def ids(self) -> list[str]:
        return self.molecules.ids

    def groups(self) -> Ints:
        """A number for each molecule, shared by those with an answer in common. Ids play no part in it."""
        number = {key: index for index, key in enumerate(sorted(frozenset().union(*self.keys)))}
        links = ((number[min(keys)], number[key]) for keys in self.keys if len(keys) > 1 for key in keys)
        return connected_groups(len(number), links)[[number[min(keys)] for keys in self.keys]]


def alternatives(cell: str) -> list[str]:
    pieces = [cell] if cell.startswith("InChI=") else _ALTERNATIVE.findall(cell)
    return [piece.strip() for piece in pieces if piece.strip()]


def answers_in(table: Table) -> list[list[str]]:
    """The accepted structures of each row, from a list or from text joined by commas."""
    if not table.holds_lists("smiles"):
        return [alternatives(cell) for cell in smiles_in(table).objects()]
    items = iter(smiles_in(table.exploded("smiles")).objects())
    return [[text for _ in cell or () if (text := next(items))] for cell in table.data["smiles"].to_pylist()]


def read_truth(source: Source, profile: MetricProfile) -> Truth:
    table = read_table(source, _LAYOUT, "truth")
    # The stamp vouches for the rows in the order in which they were written.
    is_keyed = has_trusted_keys(table, profile)
    table = table.rows(np.argsort(np.array(unique_ids(table), dtype=object)))
    molecules = molecules_of(table, besides=("smiles", "key"))
    written = answers_in(table)
    key: dict[str, str] = {}
    if is_keyed:
        stamped = zip(written, table.text("key").objects(), strict=True)
        key = {texts[0]: known for texts, known in stamped if len(texts) == 1 and known}
    key |= lookup.keys((text for texts in written for text in texts if text not in key), profile)
    for row, texts in enumerate(written):
        if not any(key[text] for text in texts):
            raise InputError(
                f"{table.where(row)}: the answer for {molecules.ids[row]!r} ({clipped(','.join(texts))!r}) has "
                "no key, so nothing could match it; give a valid SMILES that has an InChI, or delete the row"
            )
    if keyless := [(row, text) for row, texts in enumerate(written) for text in texts if not key[text]]:
        row, text = keyless[0]
        others = f", like {counted(len(keyless) - 1, 'other')}" if len(keyless) > 1 else ""
        log.warning(
            f"{table.where(row)}: the alternative {clipped(text)!r} has no key and is dropped{others}"
        )
    answers = [tuple(text for text in texts if key[text]) for texts in written]
    return Truth(
        molecules=molecules,
        written_ids=table.written_text("molecule_id").objects().tolist(),
        answers=answers,
        keys=[frozenset(key[text] for text in texts) for texts in answers],
    )
