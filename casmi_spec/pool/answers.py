"""Finding given structures among many, by key, with keys only where skeletons agree."""

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.chem.matcher import Grouped, having_key
from casmi_spec.chem.twins import twins_between
from casmi_spec.core.arrays import Bools, Ints, marked
from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.truth import Truth, answers_in
from casmi_spec.io.arrow import Coded
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
from casmi_spec.io.source import Source
from casmi_spec.pool.structures import Matched, Structures


def is_answer(
    ids: list[str], molecule: Ints, smiles: Coded, key: Coded | None, truth: Truth, profile: MetricProfile
) -> Bools:
    """Which rows have the key of an answer of their own molecule."""
    answers = dict(zip(truth.ids, zip(truth.answers, truth.keys, strict=True), strict=True))
    if key is None:
        used = smiles.sorted()
        wanted = Grouped.of_lists([answers[name][0] for name in ids])
        rows = Grouped.of(used.distinct(), used.codes, molecule)
        return having_key(rows, wanted, [answers[name][1] for name in ids], profile)
    code = {text: at for at, text in enumerate(key.distinct())}
    right = [
        at * len(code) + code[text] for at, name in enumerate(ids) for text in answers[name][1] & code.keys()
    ]
    return np.isin(molecule.astype(np.int64) * len(code) + key.codes, right)


def hits(matched: Matched, ids: list[str], truth: Truth, profile: MetricProfile) -> Bools:
    """Which candidates are an answer, by the spelling that would be written."""
    return is_answer(ids, matched.owner, matched.speakers.smiles, matched.speakers.key, truth, profile)


def read_mask(source: Source | None) -> list[str]:
    """The structures to hide. One that cannot be read would stay in the pool, so it is an error."""
    if source is None:
        return []
    table = read_table(source, Layout(("smiles",)), "mask", only_ours=True).require_rows()
    cells = [cell or [""] for cell in answers_in(table)]
    outline = lookup.outlines(text for cell in cells for text in cell)
    for row, cell in enumerate(cells):
        if all(outline[text].status != "ok" for text in cell):
            raise InputError(
                f"{table.where(row)}: {clipped(','.join(cell))!r} has no key, so it cannot be masked; "
                "correct it or delete the row"
            )
    return [text for text in outline if outline[text].status == "ok"]


def without(found: Structures, masked: list[str], profile: MetricProfile) -> tuple[Structures, int]:
    """The rows that are no twin of a masked structure, and the number of SMILES that are."""
    if not masked:
        return found, 0
    used = found.smiles.sorted()
    hidden = marked(twins_between(masked, used.distinct(), profile).theirs, len(used.values))
    return found.rows(~hidden[used.codes]), int(hidden.sum())
