"""Reading a channel only to a depth, by its scores alone, so that no chemistry is spent on the rest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from casmi_spec.core.arrays import Bools, Ints, best_first, positions, scattered
from casmi_spec.data.identity import pairs
from casmi_spec.data.rows import Candidates


class Depth(NamedTuple):
    structures: int
    """For each molecule and spectrum, counted by distinct spelling."""
    lower_is_better: bool


def rows_past(rows: Candidates, depths: Mapping[str, Depth]) -> Bools:
    """The rows that are left unread. Whatever ties with the last place is read, so row order plays no part."""
    past = np.zeros(len(rows.score), dtype=bool)
    for code, name in enumerate(rows.channel.distinct()):
        if name in depths:
            own = np.flatnonzero((rows.channel.codes == code) & np.isfinite(rows.score))
            molecule = rows.molecule.codes[own]
            deep = own[np.bincount(molecule)[molecule] > depths[name].structures]
            if len(deep):
                sign = -1 if depths[name].lower_is_better and name not in rows.rank_only else 1
                past[deep] = ~_within(rows, deep, depths[name].structures, sign)
    return past


def _within(rows: Candidates, index: Ints, depth: int, sign: int) -> Bools:
    own = rows.rows(index)
    query, score = own.queries(), sign * own.score
    order = best_first(query, score)
    # A structure that an engine lists twice takes one place, at its best score.
    best = order[np.sort(np.unique(pairs(query, own.smiles.codes)[order], return_index=True)[1])]
    last = best[positions(query[best]) == depth]
    floor = scattered(query[last], score[last], int(query.max()) + 1, -np.inf)
    # A structure that is read keeps all its rows, so that its mean or sum over spectra does not change.
    structure = pairs(own.molecule.codes, own.smiles.codes)
    return np.isin(structure, structure[score >= floor[query]])
