"""How near the guesses come to the answer, by the measures that MassSpecGym reports."""

from dataclasses import dataclass, replace

from pydantic import Field

from casmi_spec.core.arrays import Floats, Ints
from casmi_spec.core.errors import InputError, counted, log
from casmi_spec.core.profiles import MASSSPECGYM, DeNovo, MetricProfile
from casmi_spec.core.results import Interval, Record
from casmi_spec.metric.de_novo import Lists, slot_distances, slot_similarities
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.sample import Sample


class Mean(Record):
    value: float
    ci: Interval


class TopK(Record):
    """The best of the first k guesses, averaged over molecules."""

    accuracy: Mean
    tanimoto: Mean
    mces: Mean | None
    n_mces_timed_out: int = Field(
        description="Pairs that the solver gave up on; each counts as the threshold."
    )


def measures_of(profile: MetricProfile) -> DeNovo:
    if not profile.de_novo:
        raise InputError(f"{profile.name} has no Tanimoto or MCES measures; add --metric {MASSSPECGYM.name}")
    return profile.de_novo


def hits_within(rank: Ints, k: int) -> Floats:
    return ((rank > 0) & (rank <= k)).astype(float)


@dataclass(frozen=True)
class Nearness:
    """`lists`, `answers` and `sample` have one item for each molecule."""

    lists: Lists
    answers: Lists
    measures: DeNovo
    sample: Sample
    seed: int
    confidence: float = 0.95

    def top_k(self, rank: Ints, with_mces: bool) -> dict[int, TopK]:
        """The de novo measures. No distance counts for more than a failed guess does."""
        most = self.measures.mces_without_guess
        similarity = slot_similarities(self.lists, self.answers, self.measures)
        distance, timed_out = (
            slot_distances(self.lists, self.answers, self.measures) if with_mces else (None, None)
        )
        return {
            k: TopK(
                accuracy=self._mean(hits_within(rank, k)),
                tanimoto=self._mean(similarity[:, :k].max(axis=1)),
                mces=None
                if distance is None
                else self._mean(distance[:, :k].min(axis=1).clip(max=most), most),
                n_mces_timed_out=0 if timed_out is None else int(timed_out[:, :k].sum()),
            )
            for k in self.measures.top_k
        }

    def mces_at_1(self) -> Mean:
        """The retrieval measure: the distance of the first guess, with no upper limit."""
        distance, timed_out = slot_distances(self.lists, self.answers, replace(self.measures, top_k=(1,)))
        if timed_out.any():
            log.warning(f"MCES@1 may be too high: {counted(int(timed_out.sum()), 'pair')} timed out")
        return self._mean(distance[:, 0], max(self.measures.mces_without_guess, distance.max()))

    def _mean(self, values: Floats, most: float = 1.0) -> Mean:
        measure = Measure(values, bounds=(0, most))
        return Mean(
            value=self.sample.mean(measure), ci=self.sample.interval(measure, self.seed, self.confidence)
        )
