"""Twins are structures that give the same spectra: they, or their parents, have the same key.

Holdouts hide twins. The metric itself never looks past the key of a structure as it was written.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.chem.matcher import Grouped, structure_numbers
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Bools, Ints, connected_groups, group_any, marked, positions
from casmi_spec.core.profiles import MetricProfile

_PARENTS = Task("parent structures", "casmi_spec.chem.parents:parents_of", 6e-4)
# A second piece, or an atom in brackets that may be charged, labelled, a hydrogen or a metal.
_MAY_HAVE_A_PARENT = re.compile(r"\.|\[(?!C@@?H?\]|nH\])")


def parents(texts: Sequence[str]) -> list[list[str]]:
    """Each structure's parents, largest first. Most are their own; one that is seen to be invalid has none."""
    known = compute(_PARENTS, filter(_MAY_HAVE_A_PARENT.search, texts))
    return [known[text].split() if text in known else [text] for text in texts]


@dataclass(frozen=True)
class _Forms:
    """Each structure's parents, and before them the structure itself if it differs."""

    rows: Grouped
    owner: Ints
    is_main: Bools
    """The structure itself, and its largest parent."""
    n_structures: int

    @classmethod
    def of(cls, texts: Sequence[str], *, validate: bool) -> "_Forms":
        found = parents(texts)
        lists = [own if own in ([], [text]) else [text, *own] for text, own in zip(texts, found, strict=True)]
        forms = sorted({form for own in lists for form in own})
        number = {form: index for index, form in enumerate(forms)}
        text = np.array([number[form] for own in lists for form in own], dtype=np.int64)
        owner = np.repeat(np.arange(len(texts)), [len(own) for own in lists])
        return cls(Grouped.of(forms, text, validate=validate), owner, positions(owner) <= 2, len(texts))

    def readable(self, keyless: Bools) -> Bools:
        """The structures that have a key as they were written, as far as is known."""
        return group_any(self.owner, (positions(self.owner) == 1) & ~keyless, self.n_structures)


@dataclass(frozen=True)
class Twins:
    """Every pair of twins between two lists of structures, by index and in rising order."""

    ours: Ints
    theirs: Ints
    ours_readable: Bools
    """For each structure of the list. One that is not readable could be anything's twin."""
    theirs_readable: Bools


def _same_compound(rows: Grouped, profile: MetricProfile) -> Ints:
    """A number for each row that is equal for twins; -1 if it is seen to have no key."""
    # In a large library most skeletons are shared, but mostly by structures with other numbers of double bonds.
    crowded = rows.alike()
    written = rows.rows(crowded).written()
    composition = lookup.compositions(written)
    formulas = [composition[text][0] for text in written]
    hydrogens, skeleton = np.zeros(len(rows.text), np.int64), rows.skeleton.copy()
    hydrogens[crowded] = [hydrogens_less_charge(formula) for formula in formulas]
    skeleton[crowded[np.array([not formula for formula in formulas], dtype=bool)]] = 0
    group = hydrogens - hydrogens.min(initial=0)
    number = structure_numbers(replace(rows, group=group, skeleton=skeleton), profile)
    return np.where(number < 0, -1, group << 32 | number)


def twins_between(ours: Sequence[str], theirs: Sequence[str], profile: MetricProfile) -> Twins:
    forms = _Forms.of([*ours, *theirs], validate=False)
    our_rows, their_rows = np.split(np.arange(len(forms.owner)), [np.searchsorted(forms.owner, len(ours))])
    our_forms, their_forms = forms.rows.rows(our_rows), forms.rows.rows(their_rows)
    suspects = np.append(our_rows[our_forms.alike(their_forms)], their_rows[their_forms.alike(our_forms)])
    number = _same_compound(forms.rows.rows(suspects), profile)
    readable = forms.readable((forms.rows.skeleton == 0) | marked(suspects[number < 0], len(forms.owner)))
    ours_with, pairs = defaultdict(list), set[tuple[int, int]]()
    for owner, own in zip(
        forms.owner[suspects[number >= 0]].tolist(), number[number >= 0].tolist(), strict=True
    ):
        if owner < len(ours):
            ours_with[own].append(owner)
        else:
            pairs.update((one, owner - len(ours)) for one in ours_with[own])
    one, other = np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T
    return Twins(one, other, readable[: len(ours)], readable[len(ours) :])


def twins_within(texts: Sequence[str], profile: MetricProfile) -> tuple[Ints, Ints]:
    """For each structure, the first that is the same compound, and the first that any chain of twins leads to.

    Both are -1 if it is unreadable. They differ where a mixture is the twin of several compounds.
    """
    forms = _Forms.of(texts, validate=True)
    number = _same_compound(forms.rows, profile)
    readable = forms.readable(number < 0)

    def first_linked(used: Bools) -> Ints:
        used = used & (number >= 0) & readable[forms.owner]
        owner = forms.owner[used]
        _, first, same = np.unique(number[used], True, True)
        links = zip(owner.tolist(), owner[first[same]].tolist(), strict=True)
        return np.where(readable, connected_groups(len(texts), links), -1)

    return first_linked(forms.is_main), first_linked(np.ones(len(number), dtype=bool))


def hydrogens_less_charge(formula: str) -> int:
    """Equal whenever keys are, since neither moving a hydrogen nor adding a proton changes it."""
    count, charge = re.search(r"H(?![a-z])(\d*)", formula), re.search(r"([+-])(\d*)$", formula)
    return (int(count[1] or 1) if count else 0) - (int(charge[1] + (charge[2] or "1")) if charge else 0)
