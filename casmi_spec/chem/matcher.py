"""The one way to find structures that have the same key: compare skeletons, and key only those that collide.

Equal keys imply equal skeletons, so the outcome is that of keying everything, at a small part of the cost.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Bools, Ints, marked, positions, run_starts
from casmi_spec.core.profiles import MetricProfile


@dataclass(frozen=True)
class Grouped:
    """Rows that are each a structure in a group, such as a molecule's list. Only rows of one group are compared."""

    texts: Sequence[str]
    text: Ints
    """For each row, its index in `texts`."""
    group: Ints
    skeleton: Ints
    """For each row; 0 if it has no key."""

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        text: Ints | None = None,
        group: Ints | None = None,
        *,
        validate: bool = False,
    ) -> "Grouped":
        """By default each text is one row, and all are in one group.

        Without `validate`, a SMILES that breaks the rules of valence is found out only if it is keyed.
        """
        text = np.arange(len(texts)) if text is None else text
        group = np.zeros(len(text), np.int32) if group is None else group
        skeleton = np.frombuffer(lookup.skeleton_bytes(texts, validate=validate), dtype=np.int64)
        return cls(texts, text, group, skeleton[text])

    @classmethod
    def of_lists(cls, lists: Sequence[Collection[str]], *, validate: bool = False) -> "Grouped":
        """Each list is a group, and its items are rows in their order."""
        number: dict[str, int] = {}
        text = np.array([number.setdefault(text, len(number)) for texts in lists for text in texts], np.int64)
        group = np.repeat(np.arange(len(lists)), [len(texts) for texts in lists])
        return cls.of(list(number), text, group, validate=validate)

    def rows(self, index: Ints | Bools) -> "Grouped":
        return replace(self, text=self.text[index], group=self.group[index], skeleton=self.skeleton[index])

    def written(self) -> list[str]:
        return [self.texts[index] for index in self.text.tolist()]

    def keys(self, profile: MetricProfile) -> list[str]:
        written = self.written()
        known = lookup.keys(written, profile)
        return [known[text] for text in written]

    def alike(self, others: "Grouped | None" = None) -> Ints:
        """The rows with the skeleton of one of `others` in their group, or by default of another of these rows."""
        family = self._family()
        order = np.argsort(family)
        rising = family[order]
        shared = rising[~run_starts(rising)] if others is None else np.sort(others._family())
        found = np.searchsorted(shared, rising, side="right") > np.searchsorted(shared, rising)
        return np.flatnonzero(marked(order[found], len(order)) & (self.skeleton != 0))

    def _family(self) -> Ints:
        # Skeletons are hashes, so different sums are as good as different pairs. A clash only costs a key.
        return self.skeleton + self.group


def having_key(
    rows: Grouped, answers: Grouped, accepted: Sequence[Collection[str]], profile: MetricProfile
) -> Bools:
    """Which rows have one of the keys `accepted` for their group, which are the keys of its `answers`."""
    suspects = rows.alike(answers)
    # An answer's own spelling needs no key.
    spelled = set(zip(answers.group.tolist(), answers.written(), strict=True))
    labels = list(zip(rows.group[suspects].tolist(), rows.rows(suspects).written(), strict=True))
    key = lookup.keys((text for group, text in labels if (group, text) not in spelled), profile)
    right = [(group, text) in spelled or key[text] in accepted[group] for group, text in labels]
    return marked(suspects[np.array(right, dtype=bool)], len(rows.text))


def first_with_key(
    rows: Grouped, answers: Grouped, accepted: Sequence[Collection[str]], profile: MetricProfile
) -> Ints:
    """As `having_key`, but only the first such row of each group. The rows are in order of group."""
    suspects = rows.alike(answers)
    # The first suspect is nearly always the hit, so later ones wait for a round that few groups reach.
    turn = np.minimum(positions(rows.group[suspects]), 3)
    found = np.zeros(0, np.int64)
    for now in (1, 2, 3):
        asked = suspects[(turn == now) & ~marked(rows.group[found], len(accepted))[rows.group[suspects]]]
        right = asked[having_key(rows.rows(asked), answers, accepted, profile)]
        found = np.append(found, right[run_starts(rows.group[right])])
    return found


def structure_numbers(rows: Grouped, profile: MetricProfile, *, as_written: bool = False) -> Ints:
    """A number for each row that, within its group, is equal for equal keys; -1 if the row has no key.

    Spellings with one stereo-free canonical SMILES count as one structure, and only the first in `texts` is
    keyed. That is right for merging candidates. `as_written` keys every spelling, as a scorer would.
    """
    number = np.where(rows.skeleton != 0, rows.text, -1).astype(np.int64)
    crowded = rows.alike()
    spellings, spelling = _merged(rows.rows(crowded), rows.text[crowded])
    form = np.arange(len(spellings.text))
    forms = spellings
    if not as_written:
        label = spellings.text.astype(np.int64)
        colliding = spellings.alike()
        written = spellings.rows(colliding).written()
        flat = lookup.flat_smiles(written)
        label[colliding] = len(rows.texts) + _numbered([flat[text] or text for text in written])
        forms, form = _merged(spellings, label)
    of_form = forms.text.astype(np.int64)
    colliding = forms.alike()
    key = _numbered(forms.rows(colliding).keys(profile))
    of_form[colliding] = np.where(key < 0, -1, len(rows.texts) + key)
    number[crowded] = of_form[form[spelling]]
    return number


def _merged(rows: Grouped, label: Ints) -> tuple[Grouped, Ints]:
    """The first row with each group and label, in that order, and each row's place among those."""
    _, first, place = np.unique((rows.group.astype(np.int64) << 32) | label, True, True)
    return rows.rows(first), place


def _numbered(texts: list[str]) -> Ints:
    """Equal numbers for equal texts; -1 for the empty one."""
    number = {"": -1}
    return np.array([number.setdefault(text, len(number) - 1) for text in texts], dtype=np.int64)
