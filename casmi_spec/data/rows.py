"""Engines' output as it was read: integer-coded columns, before structures are told apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.core.errors import InputError, examples
from casmi_spec.data.columns import (
    RowValues,
    joined_column,
    rows_of,
)
from casmi_spec.data.declarations import (
    Declaration,
    joined_declarations,
)
from casmi_spec.io.arrow import Coded


@dataclass(frozen=True)
class Candidates:
    name: str
    molecule: Coded
    smiles: Coded
    channel: Coded
    score: Floats
    """Minus the rank for a channel that gives only ranks. Not finite where the engine gave no score."""
    spectrum: Coded | None
    key: Coded | None
    """Only if every row has a trusted one."""
    features: dict[str, RowValues]
    """Every further column: priors, descriptions and the user's own."""
    rank_only: frozenset[str] = frozenset()
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    """By channel name; a channel that declares nothing may be absent."""
    notes: tuple[str, ...] = ()
    """Which columns were read as channel or score under another name."""

    def ids_by_channel(self) -> dict[str, list[str]]:
        listed = np.zeros((len(self.channel.values), len(self.molecule.values)), dtype=bool)
        listed[self.channel.codes, self.molecule.codes] = True
        ids = np.array(self.molecule.distinct(), dtype=object)
        return {name: ids[own].tolist() for name, own in zip(self.channel.distinct(), listed, strict=True)}

    @cached_property
    def longest_lists(self) -> dict[str, int]:
        """By channel, the most rows that it has for one molecule."""
        return {
            name: int(np.bincount(self.molecule.codes[self.channel.codes == code], minlength=1).max())
            for code, name in enumerate(self.channel.distinct())
        }

    def queries(self) -> Ints:
        """A number for each row that is shared by the rows of one molecule and spectrum."""
        if self.spectrum is None:
            return self.molecule.codes
        both = self.molecule.codes.astype(np.int64) * len(self.spectrum.values) + self.spectrum.codes
        return np.unique(both, return_inverse=True)[1]

    def without(self, unwanted: Bools) -> "Candidates":
        return self.rows(~unwanted) if unwanted.any() else self

    def rows(self, index: Ints | Bools) -> "Candidates":
        return replace(
            self,
            molecule=self.molecule.rows(index),
            smiles=self.smiles.rows(index),
            channel=self.channel.rows(index),
            score=self.score[index],
            spectrum=self.spectrum and self.spectrum.rows(index),
            key=self.key and self.key.rows(index),
            features={name: rows_of(values, index) for name, values in self.features.items()},
        )


def join_candidates(parts: Sequence[Candidates], name: str) -> Candidates:
    # A table with a header alone, as an empty expansion has, adds no channel.
    parts = [part for part in parts if len(part.score)] or parts
    if len(parts) == 1:
        return parts[0]
    spectra = [part.spectrum or Coded.constant("", len(part.score)) for part in parts]
    keys = [part.key for part in parts if part.key]
    rank_only = frozenset().union(*(part.rank_only for part in parts))
    for part in parts:
        if mixed := rank_only.intersection(part.channel.distinct()) - part.rank_only:
            raise InputError(
                f"{part.name}: channel {examples(mixed)} has scores here but only ranks elsewhere"
            )
    return Candidates(
        name=name,
        molecule=Coded.joined([part.molecule for part in parts]),
        smiles=Coded.joined([part.smiles for part in parts]),
        channel=Coded.joined([part.channel for part in parts]),
        score=np.concatenate([part.score for part in parts]),
        spectrum=Coded.joined(spectra) if any(part.spectrum for part in parts) else None,
        key=Coded.joined(keys) if len(keys) == len(parts) else None,
        features={
            feature: joined_column([part.features.get(feature, len(part.score)) for part in parts])
            for feature in sorted({feature for part in parts for feature in part.features})
        },
        rank_only=rank_only,
        declarations=joined_declarations((part.declarations for part in parts), name),
        notes=tuple(note for part in parts for note in part.notes),
    )
