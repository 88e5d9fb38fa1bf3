"""The pool: each molecule's distinct candidate structures, and which channel scored which."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from casmi_spec.core.arrays import Array, Bools, Floats, Ints, renumbering
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.columns import taken
from casmi_spec.data.declarations import Role
from casmi_spec.io.arrow import Coded, take
from casmi_spec.io.layout import normal_name

if TYPE_CHECKING:
    from casmi_spec.data.precursors import Precursors


@dataclass(frozen=True)
class Listing:
    """One channel's rows, in the order of the input, which only a diagnostic may look at.

    A candidate may occur more than once.
    """

    candidate: Ints
    score: Floats
    spectrum: Ints | None
    rank_only: bool
    row: Ints
    """For each of these rows, its index in `Dataset.rows`."""
    role: Role | None = None
    lower_is_better: bool | None = None
    scale: float | None = None
    """With `role` and `lower_is_better`, what the table declares; None where it does not."""


@dataclass(frozen=True)
class Pool:
    """Candidates are in order of molecule, then of a stable hash of their SMILES.

    A stable sort of them therefore breaks ties by that hash, and nothing can depend on row order.
    """

    profile: MetricProfile
    ids: Array
    molecule: Ints
    """For each candidate, its index in `ids`."""
    smiles: Coded
    key: Coded | None
    """Known for every candidate only if the input was keyed."""
    molecule_columns: Mapping[str, Array] = field(default_factory=dict)
    candidate_columns: Mapping[str, Array] = field(default_factory=dict)
    taken_from: "tuple[Pool, Bools] | None" = field(default=None, repr=False)

    @property
    def n_molecules(self) -> int:
        return len(self.ids)

    @property
    def n_candidates(self) -> int:
        return len(self.molecule)

    def texts(self, candidates: Ints | Bools | slice = slice(None)) -> list[str]:
        return list(take(self.smiles.values, self.smiles.codes[candidates]).to_pylist())

    def take(self, molecules: Bools) -> "Pool":
        kept = molecules[self.molecule]
        return replace(
            self,
            ids=self.ids[molecules],
            molecule=renumbering(molecules)[self.molecule[kept]],
            smiles=self.smiles.rows(kept),
            key=self.key and self.key.rows(kept),
            molecule_columns={name: values[molecules] for name, values in self.molecule_columns.items()},
            candidate_columns=taken(self.candidate_columns, kept),
            taken_from=(self, molecules),
        )

    def has_molecule_column(self, name: str) -> bool:
        return normal_name(name) in map(normal_name, self.molecule_columns)

    def molecule_column(self, name: str) -> Array:
        return _column(self.molecule_columns, name, "the truth and molecules tables have")

    def column(self, name: str) -> Array:
        """A column of any of the user's tables, as one value for each candidate."""
        if self.has_molecule_column(name):
            return self.molecule_column(name)[self.molecule]
        return _column(self.candidate_columns, name, "the tables have", self.molecule_columns)

    @cached_property
    def precursors(self) -> "Precursors":
        """Read once for a pool and all its folds, so that a warning about them is given once."""
        from casmi_spec.data.precursors import Precursors

        if self.taken_from is None:
            return Precursors.of(self.molecule_columns, self.ids)
        whole, molecules = self.taken_from
        return whole.precursors.take(molecules, self.ids)

    @cached_property
    def compositions(self) -> tuple[Array, Floats]:
        """Each candidate's formula and monoisotopic mass."""
        from casmi_spec.chem import lookup

        used = self.smiles.sorted()
        texts = used.distinct()
        known = lookup.compositions(texts)
        formulas = np.array([known[text][0] for text in texts], dtype=object)
        return formulas[used.codes], np.array([known[text][1] for text in texts], dtype=float)[used.codes]


def _column(columns: Mapping[str, Array], name: str, owners: str, others: Iterable[str] = ()) -> Array:
    for written in columns:
        if normal_name(written) == normal_name(name):
            return columns[written]
    raise InputError(f"{owners} no column {name!r}; {suggestion(name, {*columns, *others})}")
