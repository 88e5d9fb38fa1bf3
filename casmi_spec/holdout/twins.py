"""Twins are structures with one key. Only those that could have a twin are keyed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Array, Bools, Ints
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.identity import identities, pairs
from casmi_spec.io.arrow import Coded, from_texts


@dataclass(frozen=True)
class Side:
    """One value for each structure of one of two lists."""

    shared_key: Array
    """Its key if the other list has it too, else empty."""
    readable: Bools
    """False if it has no skeleton, or has one of the other list's and no key: it could be anything's twin."""


def twins_between(ours: Sequence[str], theirs: Sequence[str], profile: MetricProfile) -> tuple[Side, Side]:
    skeleton = lookup.skeletons([*ours, *theirs])
    common = ({skeleton[text] for text in ours} & {skeleton[text] for text in theirs}) - {""}
    key = lookup.keys((text for text in (*ours, *theirs) if skeleton[text] in common), profile)
    shared = {key.get(text) for text in ours} & {key.get(text) for text in theirs} - {None}

    def side(texts: Sequence[str]) -> Side:
        return Side(
            np.array([key[text] if key.get(text) in shared else "" for text in texts], dtype=object),
            np.array([bool(key.get(text, skeleton[text])) for text in texts], dtype=bool),
        )

    return side(ours), side(theirs)


def twins_within(texts: Sequence[str], profile: MetricProfile) -> Ints:
    """For each of the sorted texts, the index of its first twin (often itself); -1 if it is unreadable."""
    skeleton, composition = lookup.skeletons(texts), lookup.compositions(texts)
    formulas = [composition[text][0] if skeleton[text] else "" for text in texts]
    labels = [
        f"{skeleton[text]} {_hydrogens(formula)}" for text, formula in zip(texts, formulas, strict=True)
    ]
    family = Coded.of(from_texts(labels)).codes
    twin = np.where([bool(formula) for formula in formulas], np.arange(len(texts)), -1)
    colliding = np.flatnonzero((np.bincount(family)[family] > 1) & (twin >= 0))
    if len(colliding):
        smiles = Coded.of(from_texts([texts[index] for index in colliding.tolist()]))
        identity = identities(family[colliding], smiles, None, profile)
        twin[colliding[identity < 0]] = -1
        keyed, identity = colliding[identity >= 0], identity[identity >= 0]
        _, first, member = np.unique(pairs(family[keyed], identity), return_index=True, return_inverse=True)
        twin[keyed] = keyed[first][member]
    return twin


def _hydrogens(formula: str) -> int:
    """Hydrogens less charge, which neither moving a hydrogen nor adding a proton changes."""
    count, charge = re.search(r"H(?![a-z])(\d*)", formula), re.search(r"([+-])(\d*)$", formula)
    return (int(count[1] or 1) if count else 0) - (int(charge[1] + (charge[2] or "1")) if charge else 0)
