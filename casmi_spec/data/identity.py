"""Deciding which rows are the same structure, and which are the answer, with as few keys as possible."""

import numpy as np
import pyarrow.compute as pc

from casmi_spec.chem.matcher import Grouped, having_key, structure_numbers
from casmi_spec.core.arrays import Bools, Ints, marked, run_numbers, run_starts
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.pool import Pool
from casmi_spec.data.truth import Truth
from casmi_spec.io.arrow import Coded, from_texts, take, to_ints, to_mask


def pairs(first: Ints, second: Ints) -> Ints:
    """One sortable integer for two non-negative ones."""
    return (first.astype(np.int64) << 32) | second


def skeletons(smiles: Coded) -> Ints:
    """For each row; 0 if it has no key."""
    return Grouped.of(smiles.distinct(), smiles.codes, validate=True).skeleton


def identities(
    molecule: Ints, smiles: Coded, key: Coded | None, profile: MetricProfile, skeleton: Ints | None = None
) -> Ints:
    """A number for each row that, within a molecule, is equal for equal structures; -1 if it cannot be a guess.

    `smiles` must be sorted, so that the spelling that is keyed does not depend on row order. `skeleton` is for a
    caller that has the `skeletons` already.
    """
    # A ';' would split the guess in two when it is written to a submission.
    splits = to_mask(pc.match_substring(smiles.values, ";"))[smiles.codes]
    if key is not None:
        return np.where(key.is_empty() | splits, -1, key.codes)
    skeleton = np.where(splits, 0, skeletons(smiles) if skeleton is None else skeleton)
    return structure_numbers(Grouped(smiles.distinct(), smiles.codes, molecule, skeleton), profile)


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


def hits(pool: Pool, truth: Truth, skeleton: Ints | None = None) -> Bools:
    """Which candidates are an answer. Only the key of the SMILES that would be written decides.

    `skeleton` is for a caller that has the candidates' `skeletons` already.
    """
    if pool.key is not None:
        wanted = [(index, key) for index, keys in enumerate(truth.keys) for key in keys]
        found = pc.index_in(from_texts([key for _, key in wanted]), value_set=pool.key.values)
        owners = np.array([index for index, _ in wanted])[to_mask(pc.is_valid(found))]
        return np.isin(pairs(pool.molecule, pool.key.codes), pairs(owners, to_ints(found.drop_null())))
    skeleton = skeletons(pool.smiles.sorted()) if skeleton is None else skeleton
    answers = Grouped.of_lists(truth.answers)
    suspects = Grouped((), pool.smiles.codes, pool.molecule, skeleton).alike(answers)
    smiles = pool.smiles.rows(suspects).sorted()
    rows = Grouped(smiles.distinct(), smiles.codes, pool.molecule[suspects], skeleton[suspects])
    return marked(suspects[having_key(rows, answers, truth.keys, pool.profile)], pool.n_candidates)


def index_in(values: Coded, ids: list[str]) -> Ints:
    """For each row, the index of its value in `ids`; -1 if it is not there."""
    position = {text: index for index, text in enumerate(ids)}
    return np.array([position.get(text, -1) for text in values.distinct()], dtype=np.int32)[values.codes]


def example_texts(values: Coded, rows: Bools, most: int = 3) -> list[str]:
    return sorted(take(values.values, np.unique(values.codes[rows])).to_pylist())[:most]
