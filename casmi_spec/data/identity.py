"""Deciding which rows are the same structure, and which are the answer, with as few keys as possible."""

import numpy as np
import pyarrow.compute as pc

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Bools, Ints, run_numbers, run_starts
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.pool import Pool
from casmi_spec.data.truth import Truth
from casmi_spec.io.arrow import Coded, from_texts, take, to_ints, to_mask


def _numbered(texts: list[str]) -> Ints:
    """Equal numbers for equal texts; -1 for the empty one."""
    number = {"": -1}
    return np.array([number.setdefault(text, len(number) - 1) for text in texts], dtype=np.int64)


def pairs(first: Ints, second: Ints) -> Ints:
    """One sortable integer for two non-negative ones."""
    return (first.astype(np.int64) << 32) | second


def identities(molecule: Ints, smiles: Coded, key: Coded | None, profile: MetricProfile) -> Ints:
    """A number for each row that, within a molecule, is equal for equal structures; -1 if it cannot be a guess.

    `smiles` must be sorted, so that the spelling that is keyed does not depend on row order.
    """
    # A ';' would split the guess in two when it is written to a submission.
    splits = to_mask(pc.match_substring(smiles.values, ";"))[smiles.codes]
    if key is not None:
        return np.where(key.is_empty() | splits, -1, key.codes)
    texts = smiles.distinct()
    outline = lookup.outlines(texts)
    flat = _numbered([outline[text].flat for text in texts])
    skeleton = _numbered([outline[text].skeleton for text in texts])

    usable = (flat[smiles.codes] >= 0) & ~splits
    spellings, spelling_of_row = np.unique(pairs(molecule[usable], smiles.codes[usable]), return_inverse=True)
    owner, text = spellings >> 32, spellings & 0xFFFFFFFF
    # Spellings with one stereo-free canonical SMILES are one form, and the first speaks for it.
    _, first, form_of_spelling = np.unique(pairs(owner, flat[text]), return_index=True, return_inverse=True)
    owner, text = owner[first], text[first]
    _, family, sizes = np.unique(pairs(owner, skeleton[text]), return_inverse=True, return_counts=True)
    colliding = sizes[family] > 1

    wanted = [texts[index] for index in text[colliding]]
    known = lookup.keys(wanted, profile)
    keyed = _numbered([known[wanted_text] for wanted_text in wanted])
    of_form = flat[text]
    of_form[colliding] = np.where(keyed < 0, -1, len(texts) + keyed)
    identity = np.full(len(molecule), -1, dtype=np.int64)
    identity[usable] = of_form[form_of_spelling[spelling_of_row]]
    return identity


def first_spellings(molecule: Ints, identity: Ints, spelling: Ints) -> tuple[Ints, Ints]:
    """Each row's structure, numbered from 0, and for each structure a row that has its first spelling."""
    combined = pairs(molecule, identity)
    order = np.argsort(combined)
    structure = np.empty(len(order), dtype=np.int32)
    structure[order] = run_numbers(combined[order])
    starts = np.flatnonzero(run_starts(combined[order]))
    if not len(starts):
        return structure, starts
    return structure, np.minimum.reduceat(pairs(spelling, np.arange(len(order)))[order], starts) & 0xFFFFFFFF


def hits(pool: Pool, truth: Truth) -> Bools:
    """Which candidates are an answer. Only the key of the SMILES that would be written decides."""
    if pool.key is not None:
        wanted = [(index, key) for index, keys in enumerate(truth.keys) for key in keys]
        found = pc.index_in(from_texts([key for _, key in wanted]), value_set=pool.key.values)
        owners = np.array([index for index, _ in wanted])[to_mask(pc.is_valid(found))]
        return np.isin(pairs(pool.molecule, pool.key.codes), pairs(owners, to_ints(found.drop_null())))
    texts = pool.texts()
    outline = lookup.outlines([*texts, *(answer for answers in truth.answers for answer in answers)])
    sought = [{outline[answer].skeleton for answer in answers} for answers in truth.answers]
    owners = pool.molecule.tolist()
    suspects = [index for index, text in enumerate(texts) if outline[text].skeleton in sought[owners[index]]]
    key = lookup.keys((texts[index] for index in suspects), pool.profile)
    hit = np.zeros(pool.n_candidates, dtype=bool)
    hit[suspects] = [key[texts[index]] in truth.keys[owners[index]] for index in suspects]
    return hit


def index_in(values: Coded, ids: list[str]) -> Ints:
    """For each row, the index of its value in `ids`; -1 if it is not there."""
    position = {text: index for index, text in enumerate(ids)}
    return np.array([position.get(text, -1) for text in values.distinct()], dtype=np.int32)[values.codes]


def example_texts(values: Coded, rows: Bools, most: int = 3) -> list[str]:
    return sorted(take(values.values, np.unique(values.codes[rows])).to_pylist())[:most]
