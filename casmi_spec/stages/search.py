"""The state that passes from stage to stage. A `Search` holds no truth; only a `Training` does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, group_any, ratio, renumbering, run_starts
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.stages.channels import Channel, ChannelRule, open_channel, rule_for


@dataclass(frozen=True)
class Scores:
    value: Floats
    """For each candidate; higher is better. Comparable within a molecule only."""


@dataclass(frozen=True)
class Probabilities(Scores):
    probability: Floats
    """For each candidate, the uncapped chance that it is the truth."""
    in_pool: Floats
    """For each molecule, the chance that the truth is among its admitted candidates."""
    cap: float
    """The most confidence that a condition is allowed to read."""


@dataclass(frozen=True)
class Search:
    pool: Pool
    channels: tuple[Channel, ...]
    earliest: Ints | None = None
    """For each candidate, the first slot that it may take from another."""
    boost: Floats | None = None
    """For each candidate, added to its score or log odds."""
    first_pass: Scores | None = None

    @classmethod
    def open(cls, pool: Pool, listings: Mapping[str, Listing], rules: Sequence[ChannelRule]) -> "Search":
        channels = (
            open_channel(name, rule_for(name, listing, rules), listing, pool)
            for name, listing in listings.items()
        )
        return cls(pool, tuple(channels))

    @property
    def cutoff(self) -> int:
        return self.pool.profile.cutoff

    @cached_property
    def admitted(self) -> Bools:
        return self.listed_by(self.channels)

    @cached_property
    def size(self) -> Ints:
        """Admitted candidates for each molecule."""
        return np.bincount(self.pool.molecule[self.admitted], minlength=self.pool.n_molecules)

    def listed_by(self, channels: Iterable[Channel]) -> Bools:
        listed = np.zeros(self.pool.n_candidates, dtype=bool)
        for channel in channels:
            listed[channel.candidate] = True
        return listed

    def molecules_of(self, candidates: Bools) -> Bools:
        return group_any(self.pool.molecule, candidates, self.pool.n_molecules)

    def centred(self, values: Floats) -> Floats:
        """Each candidate's value less the mean over its pool: only differences within a pool can rank it."""
        starts, counts, size = self._pools
        return values - np.repeat(ratio(np.add.reduceat(values, starts), size), counts)

    @cached_property
    def _pools(self) -> tuple[Ints, Ints, Ints]:
        """For each molecule that has candidates: the first one, their number, and how many are admitted."""
        molecule = self.pool.molecule
        starts = np.flatnonzero(run_starts(molecule))
        return starts, np.diff(starts, append=len(molecule)), self.size[molecule[starts]]

    def with_channels(self, channels: Iterable[Channel]) -> "Search":
        changed = tuple(channels)
        same = len(changed) == len(self.channels) and all(
            a is b for a, b in zip(changed, self.channels, strict=True)
        )
        return self if same else replace(self, channels=changed)

    def silenced(self, name: str) -> "Search":
        """As if this channel had never been run."""
        everywhere = np.ones(self.pool.n_molecules, dtype=bool)
        return self.with_channels(
            each.switched_off(everywhere) if each.name == name else each for each in self.channels
        )

    def without(self, candidates: Bools) -> "Search":
        return self.with_channels(channel.rows(~candidates[channel.candidate]) for channel in self.channels)

    def take(self, molecules: Bools) -> "Search":
        """The search for some of the molecules alone. A first pass is left behind."""
        if molecules.all():
            return self
        kept = molecules[self.pool.molecule]
        # numpy indexes several times faster with its own type of integer.
        new_molecule, new_candidate = (renumbering(each).astype(np.intp) for each in (molecules, kept))
        channels = tuple(
            replace(
                own := channel.rows(molecules[channel.molecule]),
                candidate=new_candidate[own.candidate],
                molecule=new_molecule[own.molecule],
                weight=channel.weight[molecules],
                searched=channel.searched[molecules],
            )
            for channel in self.channels
        )
        return Search(
            self.pool.take(molecules),
            channels,
            None if self.earliest is None else self.earliest[kept],
            None if self.boost is None else self.boost[kept],
        )
