"""The table of a comparison: each entry's scores on some molecules, and which entries it beats there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import Field

from casmi_spec.core.arrays import Bools
from casmi_spec.core.results import Interval, Record
from casmi_spec.evaluation.pairs import Pair, compare_pairs
from casmi_spec.evaluation.performance import Performance
from casmi_spec.evaluation.score import HitRate
from casmi_spec.stats.sample import Sample


class EntryScores(Record):
    name: str
    mrr: float
    ci: Interval
    hit_at: dict[int, HitRate]
    beats: list[str] = Field(description="The entries whose MRR is significantly lower on these molecules.")


class Subset(Record):
    n_molecules: int
    entries: list[EntryScores]


@dataclass(frozen=True)
class Standings:
    performances: Mapping[str, Performance]
    sample: Sample
    hit_at: Sequence[int]
    permutations: int
    seed: int

    @cached_property
    def pairs(self) -> list[Pair]:
        scores = {name: own.score for name, own in self.performances.items()}
        return compare_pairs(scores, self.sample, self.permutations, self.seed)

    @cached_property
    def entries(self) -> list[EntryScores]:
        wins = {
            (p.later, p.earlier) if p.delta > 0 else (p.earlier, p.later) for p in self.pairs if p.significant
        }
        series = {
            name: [own.score, *(replace(own.score, values=own.found[k - 1]) for k in self.hit_at)]
            for name, own in self.performances.items()
        }
        cis = iter(self.sample.intervals([measure for own in series.values() for measure in own], self.seed))
        return [
            EntryScores(
                name=name,
                mrr=self.sample.mean(score),
                ci=next(cis),
                hit_at={
                    k: HitRate(rate=self.sample.mean(found), ci=next(cis))
                    for k, found in zip(self.hit_at, hits, strict=True)
                },
                beats=[other for other in series if (name, other) in wins],
            )
            for name, (score, *hits) in series.items()
        ]

    def subset(self, molecules: Bools) -> Subset:
        if not molecules.any():
            return Subset(n_molecules=0, entries=[])
        if molecules.all():
            return Subset(n_molecules=len(molecules), entries=self.entries)
        # Without classes, the pairs are spared an analysis by class that a subset does not report.
        part = replace(
            self,
            performances={name: own.take(molecules) for name, own in self.performances.items()},
            sample=replace(self.sample.part(molecules), classes=None),
        )
        return Subset(n_molecules=len(part.sample), entries=part.entries)
