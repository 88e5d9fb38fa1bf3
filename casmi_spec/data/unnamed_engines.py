"""Noticing that a table with no channel column holds several engines, whose scores must not be ranked as one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.core import limits
from casmi_spec.core.arrays import Array, Floats, Ints, run_starts, stable_hashes
from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.columns import RowValues, as_coded
from casmi_spec.data.identity import pairs
from casmi_spec.data.names import describes_a_structure, may_name_engines, names_a_role
from casmi_spec.data.structures import as_smiles
from casmi_spec.io.arrow import Coded, each_text

_FLAGS = {"true", "false", "yes", "no", ""}
# Of the molecules, for which an engine has rows on average.
_LEAST_COVERAGE = 0.25
_ROWS_LOOKED_AT = 2_000
# With fewer rows, two engines may well have no structure in common, and scores that look alike.
_LEAST_ROWS_TO_CLEAR = 100
# The Kolmogorov-Smirnov distance that counts as none, and the factor of its test at the 0.1% level.
_SAME_SCORES, _CHANCE = 0.05, 1.95


@dataclass(frozen=True)
class ScoredRows:
    molecule: Coded
    query: Ints
    """Numbers each row's molecule and spectrum."""
    smiles: Coded
    score: Floats
    """Or the rank; NaN where a row has neither."""
    are_ranks: bool

    def rows(self, index: Array) -> "ScoredRows":
        return ScoredRows(
            self.molecule.rows(index),
            self.query[index],
            self.smiles.rows(index),
            self.score[index],
            self.are_ranks,
        )


def require_one_engine(table_name: str, columns: Mapping[str, RowValues], rows: ScoredRows) -> None:
    """Refuse the table if one of `columns`, whose meaning is not known, may tell engines apart."""
    for name, values in columns.items():
        if _is_suspect(name, values) and _may_be_engines(values, rows):
            shown = examples(sorted(as_coded(values).distinct()))
            raise InputError(
                f"{table_name}: has no 'channel' column, but {name!r} ({shown}) sorts a molecule's rows into "
                "groups, so it may tell engines apart. If it does, rename it 'channel' or "
                f"convert the table with `casmi-spec import table {table_name} --channel-column {name} -o OUT`. If "
                "all rows are one engine's, add a 'channel' column with its name, or give that command --channel NAME"
            )


def _is_suspect(name: str, values: RowValues) -> bool:
    """Counts and flags sort one engine's rows into groups all the time, so only their name can raise a doubt."""
    if not isinstance(values, Coded):
        return may_name_engines(name)
    if len(values.values) > limits.CHANNELS or describes_a_structure(name):
        return False
    return may_name_engines(name) or not {text.lower() for text in values.distinct()} <= _FLAGS


def _may_be_engines(values: RowValues, rows: ScoredRows) -> bool:
    label = as_coded(values)
    filled = ~label.is_empty()
    label, rows = label.rows(filled).sorted(), rows.rows(filled)
    if not _sorts_into_groups(label, rows):
        return False
    is_text = isinstance(values, Coded)
    return not is_text or not _look_like_one_list(label, rows) or _list_the_same_structures(label, rows)


def _sorts_into_groups(label: Coded, rows: ScoredRows) -> bool:
    """Whether the values divide a molecule's rows, and come back for other structures and molecules."""
    n_values = len(label.values)
    n_queries, n_groups = _n_distinct(rows.query), _n_distinct(rows.query, label.codes)
    comes_back = len(rows.query) >= 2 * n_values and n_groups >= _LEAST_COVERAGE * n_values * n_queries
    # Compounds' names divide the rows too, but each stays with one structure.
    return n_groups > n_queries and comes_back and _n_distinct(rows.smiles.codes, label.codes) > n_values


def _look_like_one_list(label: Coded, rows: ScoredRows) -> bool:
    """Whether the ranks run on through the groups, or the scores of every group are spread as the others' are."""
    if any(map(names_a_role, label.distinct())):
        return False
    label, rows = label.rows(np.isfinite(rows.score)).sorted(), rows.rows(np.isfinite(rows.score))
    score = _numbered(rows.score)
    if rows.are_ranks:
        return _n_distinct(rows.query, score) == _n_distinct(_numbered(pairs(rows.query, score)), label.codes)
    if len(score) < _LEAST_ROWS_TO_CLEAR:
        return False
    of_all = np.bincount(score).cumsum()
    for code in range(len(label.values) if len(label.values) > 1 else 0):
        own = np.bincount(score[label.codes == code], minlength=len(of_all)).cumsum()
        rest = of_all - own
        distance = np.abs(own / own[-1] - rest / rest[-1]).max()
        if distance == 1 or distance > _SAME_SCORES + _CHANCE * np.sqrt(1 / own[-1] + 1 / rest[-1]):
            return False
    return True


def _list_the_same_structures(label: Coded, rows: ScoredRows) -> bool:
    """Whether a molecule's structures, however they are spelled, are listed again in another group."""
    chosen = _some_whole_molecules(rows.molecule)
    rows, group = rows.rows(chosen), label.codes[chosen]
    smiles = as_smiles(rows.smiles.sorted())
    flat = lookup.flat_smiles(smiles.distinct())
    structure = _numbered(pairs(rows.query, smiles.mapped(lambda text: flat[text] or text).codes))
    listed = _n_distinct(structure, group)
    if not rows.are_ranks:
        # An engine gives the stereoisomers of a structure one score, and they count once.
        listed = min(listed, _n_distinct(structure, _numbered(rows.score)))
    return listed > _n_distinct(structure)


def _some_whole_molecules(molecule: Coded) -> Ints:
    """Their rows. A hash of the ids chooses them, so that row order plays no part."""
    order = np.argsort(stable_hashes(each_text(molecule.values)))
    size = np.bincount(molecule.codes, minlength=len(order))[order]
    return np.flatnonzero(np.isin(molecule.codes, order[size.cumsum() - size < _ROWS_LOOKED_AT]))


def _numbered(values: Array) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _n_distinct(first: Ints, second: Ints | None = None) -> int:
    """The number of distinct values, or of distinct pairs."""
    return int(run_starts(np.sort(first if second is None else pairs(first, second))).sum())
