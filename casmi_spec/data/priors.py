"""A user's table of structures and values, joined onto the candidates by the metric's key."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from casmi_spec.chem.matcher import Grouped, structure_numbers
from casmi_spec.core.arrays import Array, Ints
from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.columns import (
    PRIOR_DATABASES,
    RowValues,
    by_candidate,
    prior_name,
    prior_numbers,
    read_column,
    rows_of,
    taken_or_empty,
)
from casmi_spec.data.pool import Pool
from casmi_spec.data.stamp import has_trusted_keys
from casmi_spec.data.structures import smiles_in
from casmi_spec.io.arrow import Coded, to_mask
from casmi_spec.io.layout import STRUCTURE_NAMES, Layout, is_index_name
from casmi_spec.io.read import read_table
from casmi_spec.io.source import Source

_LAYOUT = Layout(
    ("smiles",),
    ("key", PRIOR_DATABASES),
    {"smiles": STRUCTURE_NAMES, PRIOR_DATABASES: (PRIOR_DATABASES, "databases")},
)


@dataclass(frozen=True)
class Priors:
    name: str
    smiles: Coded
    key: Coded | None
    columns: dict[str, RowValues]
    """Under the names that the candidates get, each starting with `prior_`."""


def read_priors(source: Source, profile: MetricProfile) -> Priors:
    """Every column of numbers is a prior, and so is `databases`. Other text, such as a name, is passed over."""
    table = read_table(source, _LAYOUT, "priors").require_rows()
    columns: dict[str, RowValues] = {}
    for name in table.data.column_names:
        if name in ("smiles", "key") or is_index_name(name):
            continue
        values = read_column(table, name)
        if name == PRIOR_DATABASES:
            columns[name] = values
        # A column of numbers with a mistyped cell is an error, and must not be passed over as text.
        elif not isinstance(values, Coded) or _is_mostly_numbers(values):
            columns[prior_name(name)] = prior_numbers(table, name)
    if not columns:
        raise InputError(
            f"{table.name}: has no column of numbers among {examples(table.written_names, 12)}; add one, such as a "
            "count of references, or a column 'databases' of names joined by ';'"
        )
    key = table.text("key") if has_trusted_keys(table, profile) else None
    return Priors(table.name, smiles_in(table), key, columns)


def _is_mostly_numbers(values: Coded) -> bool:
    numeric = to_mask(pc.match_substring_regex(values.values, r"^[+-]?\d[\d.,]*$"))[values.codes]
    return bool(2 * numeric.sum() > (~values.is_empty()).sum())


def prior_columns(priors: Priors, pool: Pool) -> Mapping[str, Array]:
    """One value for each candidate, and none for one that the table lacks.

    Where several rows have a candidate's key, as stereoisomers do, it gets their largest value and all their
    databases.
    """
    ours, theirs = _structure_numbers(priors, pool)
    matching = np.flatnonzero((theirs >= 0) & np.isin(theirs, ours))
    if not len(matching):
        raise InputError(
            f"{priors.name}: has none of the candidates' structures; check that it is the right table"
        )
    numbers, structure = np.unique(theirs[matching], return_inverse=True)
    merged = by_candidate(
        {name: rows_of(values, matching) for name, values in priors.columns.items()}, structure
    )
    place = np.where(np.isin(ours, numbers), np.searchsorted(numbers, ours), -1)
    return {name: taken_or_empty(values, place) for name, values in merged.items()}


def _structure_numbers(priors: Priors, pool: Pool) -> tuple[Ints, Ints]:
    """For each candidate and each row of the table, a number that is equal for equal keys; -1 for no match."""
    if pool.key is not None and priors.key is not None:
        keys = Coded.joined([pool.key, priors.key])
        number = np.where(keys.is_empty(), -1, keys.codes)
    else:
        smiles = Coded.joined([pool.smiles, priors.smiles]).sorted()
        texts = Grouped.of(smiles.distinct(), validate=True)
        sides = [texts.rows(np.unique(codes)) for codes in np.split(smiles.codes, [pool.n_candidates])]
        suspects = np.union1d(*(side.text[side.alike(other)] for side, other in (sides, sides[::-1])))
        of_text = np.full(len(smiles.values), -1)
        of_text[suspects] = structure_numbers(texts.rows(suspects), pool.profile)
        number = of_text[smiles.codes]
    return number[: pool.n_candidates], number[pool.n_candidates :]
