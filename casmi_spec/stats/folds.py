"""Folds that keep all molecules of one true structure together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from casmi_spec.core.arrays import Array, Bools, Ints, stable_hashes
from casmi_spec.core.errors import InputError


def grouped_folds(group: Ints, folds: int, seed: int) -> Ints:
    """A fold for each molecule, the same for all of a group. There are fewer folds if groups are few."""
    labels, member = np.unique(group, return_inverse=True)
    shuffled = np.argsort(stable_hashes(map(str, labels.tolist()), salt=seed))
    fold: Ints = (np.argsort(shuffled) % folds)[member]
    return fold


@dataclass(frozen=True)
class Folds:
    number: Ints
    """For each molecule, its fold."""

    @classmethod
    def of(cls, group: Ints, count: int, seed: int) -> "Folds":
        if count < 2:
            raise InputError(f"folds is {count}; give 2 or more")
        number = grouped_folds(group, count, seed)
        if not number.any():
            raise InputError(
                "a policy that learns is fitted on some molecules and scored on others, so it needs at least "
                "two different true structures; give more molecules"
            )
        return cls(number)

    def __len__(self) -> int:
        return int(self.number.max()) + 1

    def held_out(self, at_a_time: int = 1) -> list[Bools]:
        """The molecules of each fold or, with `at_a_time=2`, of each pair of folds."""
        return [np.isin(self.number, chosen) for chosen in combinations(range(len(self)), at_a_time)]

    def joined(self, parts: Sequence[Array]) -> Array:
        """One array in the order of the molecules, from one array for each fold. Molecules are the last axis."""
        back = np.argsort(np.argsort(self.number, kind="stable"))
        return np.concatenate(parts, axis=-1)[..., back]
