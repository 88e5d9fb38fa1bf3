"""Finding given structures among many, by key, with keys only where skeletons agree."""

from collections.abc import Iterable

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Bools, Ints
from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.truth import Truth, alternatives
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import Source, read_table
from casmi_spec.pool.structures import Matched, Structures


def _skeletons(texts: Iterable[str]) -> set[str]:
    return set(lookup.skeletons(texts).values())


def _keys_if_alike(smiles: Coded, skeletons: set[str], profile: MetricProfile) -> Coded:
    """Each row's key if it has one of the skeletons; else the empty string."""
    used = smiles.sorted()
    texts = used.distinct()
    skeleton = lookup.skeletons(texts)
    key = lookup.keys((text for text in texts if skeleton[text] in skeletons), profile)
    return used.renamed(from_texts([key.get(text, "") for text in texts]))


def is_answer(
    ids: list[str], molecule: Ints, smiles: Coded, key: Coded | None, truth: Truth, profile: MetricProfile
) -> Bools:
    """Which rows have the key of an answer of their own molecule."""
    answers = dict(zip(truth.ids, zip(truth.answers, truth.keys, strict=True), strict=True))
    key = key or _keys_if_alike(
        smiles, _skeletons(text for name in ids for text in answers[name][0]), profile
    )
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
    cells = [alternatives(cell) or [""] for cell in table.structures().objects()]
    outline = lookup.outlines(text for cell in cells for text in cell)
    for row, cell in enumerate(cells):
        if all(outline[text].status != "ok" for text in cell):
            raise InputError(
                f"{table.where(row)}: {clipped(','.join(cell))!r} has no key, so it cannot be masked; "
                "correct it or delete the row"
            )
    return [text for text in outline if outline[text].status == "ok"]


def without(found: Structures, masked: list[str], profile: MetricProfile) -> tuple[Structures, int]:
    """The rows that share no key with a masked structure, and the number of SMILES that do."""
    if not masked:
        return found, 0
    key = found.key or _keys_if_alike(found.smiles, _skeletons(masked), profile)
    if found.key:
        hidden = lookup.keys(masked, profile).values()
    else:
        alike = _skeletons(found.smiles.rows(~key.is_empty()).sorted().distinct())
        hidden = lookup.keys(
            (text for text, own in lookup.skeletons(masked).items() if own in alike), profile
        ).values()
    gone = np.isin(np.array(key.distinct(), dtype=str), list(set(hidden) - {""}))[key.codes]
    return found.rows(~gone), len(np.unique(found.smiles.codes[gone]))
