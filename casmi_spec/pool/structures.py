"""The rows that were found in some ranges of mass, and which of them are one structure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import Bools, Floats, Ints, group_any, run_starts
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.identity import first_spellings, identities
from casmi_spec.io.arrow import Coded, to_floats, to_ints
from casmi_spec.pool.sources import NO_ROWS, StructureTable
from casmi_spec.pool.windows import Ranges, require_room

# With the typical mass defect taken in, the borders between nominal masses fall where few structures lie.
NOMINAL_UNIT = 1.0005


def nominal(mass: Floats) -> Ints:
    whole: Ints = np.rint(mass / NOMINAL_UNIT).astype(np.int64)
    return whole


@dataclass(frozen=True)
class Structures:
    mass: Floats
    smiles: Coded
    source: Coded
    key: Coded | None
    """Only if every row has a trusted one."""
    number: Ints
    """An index's own numbering of structures; -1 where there is none."""
    table: Ints

    @classmethod
    def of(cls, pieces: Iterable[tuple[int, pa.Table]]) -> "Structures":
        """From rows, each piece after the number of its table. They come out in order of mass, then text."""
        held, origins, total = [NO_ROWS], [np.zeros(0, np.int32)], 0
        for table, piece in pieces:
            require_room(total := total + len(piece))
            held.append(piece)
            origins.append(np.full(len(piece), table, np.int32))
        rows = pa.concat_tables(held)
        smiles, source, key = (Coded.of(rows[name]).sorted() for name in ("smiles", "source", "key"))
        mass, trusted = to_floats(rows["mass"]), len(rows) and not key.is_empty().any()
        found = cls(
            mass,
            smiles,
            source,
            key if trusted else None,
            to_ints(rows["structure"]),
            np.concatenate(origins),
        )
        return found.rows(np.lexsort((source.codes, smiles.codes, mass)))

    @classmethod
    def within(cls, tables: Sequence[StructureTable], ranges: Ranges, profile: MetricProfile) -> "Structures":
        wanted = tables if len(ranges.low) else []
        return cls.of(
            (at, piece) for at, table in enumerate(wanted) for piece in table.within(ranges, profile)
        )

    def rows(self, index: Ints | Bools) -> "Structures":
        return Structures(
            self.mass[index],
            self.smiles.rows(index),
            self.source.rows(index),
            self.key and self.key.rows(index),
            self.number[index],
            self.table[index],
        )

    def identities(self, molecule: Ints, profile: MetricProfile) -> Ints:
        """As `data.identity.identities`, for rows in order of molecule, with no work that an index has done."""
        # An index's numbers hold within that index and one nominal mass.
        breaks = run_starts(self.table, nominal(self.mass)) & ~run_starts(molecule) | (self.number < 0)
        unsettled = group_any(molecule, breaks, molecule.max(initial=0) + 1)[molecule]
        identity = self.number.astype(np.int64)
        if unsettled.any():
            rest = self.rows(unsettled)
            identity[unsettled] = identities(molecule[unsettled], rest.smiles.sorted(), rest.key, profile)
        return identity


@dataclass(frozen=True)
class Matched:
    """Each molecule's rows, and the distinct structures (candidates) that they are."""

    molecule: Ints
    rows: Structures
    candidate: Ints
    """For each row."""
    speaker: Ints
    """For each candidate, a row with its first spelling."""

    @classmethod
    def of(cls, found: Structures, molecule: Ints, row: Ints, profile: MetricProfile) -> "Matched":
        identity = found.rows(row).identities(molecule, profile)
        usable = identity >= 0
        molecule, rows = molecule[usable], found.rows(row[usable])
        return cls(molecule, rows, *first_spellings(molecule, identity[usable], rows.smiles.codes))

    @property
    def owner(self) -> Ints:
        """Each candidate's molecule."""
        return self.molecule[self.speaker]

    @property
    def speakers(self) -> Structures:
        return self.rows.rows(self.speaker)

    def having(self, rows: Bools) -> Bools:
        """The candidates that have one of these rows."""
        return group_any(self.candidate, rows, len(self.speaker))

    def from_source(self, *names: str) -> Bools:
        """The rows that came from one of these sources."""
        source = self.rows.source
        return np.isin(source.codes, [at for at, name in enumerate(source.distinct()) if name in names])
