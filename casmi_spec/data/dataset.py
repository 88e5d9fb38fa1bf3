"""A dataset: the user's tables, read once for any number of policies."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from casmi_spec.core.errors import InputError, counted, examples
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, MetricSource, profile_named
from casmi_spec.data.answers import Answers
from casmi_spec.data.candidates import CandidateSources, sources_of
from casmi_spec.data.declarations import Declaration
from casmi_spec.data.depth import Depth, rows_past
from casmi_spec.data.example import example_file
from casmi_spec.data.inputs import inputs_of, read_inputs
from casmi_spec.data.masks import Masks
from casmi_spec.data.molecules import Molecules
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.data.resolve import DataSummary, Inputs, Resolved, resolve
from casmi_spec.data.rows import Candidates
from casmi_spec.data.truth import Truth
from casmi_spec.io.source import OneSource, Source, expand, is_path
from casmi_spec.stats.sample import Sample


@dataclass
class _Reading:
    """The inputs read to some depths. Structures are told apart when the pool is first asked for."""

    inputs: Inputs
    depths: Mapping[str, Depth]
    memo: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def resolved(self) -> Resolved:
        rows = self.inputs.rows
        return resolve(self.inputs, rows.without(rows_past(rows, self.depths)))


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """The tables that `load_dataset` read. Pass it wherever candidates are taken."""

    paths: tuple[OneSource, ...]
    """The files read, which no output may replace."""
    _reading: _Reading
    _readings: dict[frozenset[tuple[str, Depth]], _Reading]
    """Shared by every dataset that is made from this one, so that nothing is resolved twice."""
    _sample: Sample | None = None

    @classmethod
    def of(cls, inputs: Inputs, paths: tuple[OneSource, ...]) -> "Dataset":
        whole = _Reading(inputs, {})
        return cls(paths, whole, {frozenset(): whole})

    def __repr__(self) -> str:
        sizes = counted(len(self.ids), "molecule"), counted(len(self._reading.inputs.rows.score), "row")
        return f"<Dataset of {' and '.join(sizes)} from {examples(self.channels, 9)}>"

    # These cost nothing.

    @property
    def ids(self) -> list[str]:
        return self._reading.inputs.ids

    @property
    def profile(self) -> MetricProfile:
        return self._reading.inputs.profile

    @property
    def truth(self) -> Truth | None:
        return self._reading.inputs.truth

    @property
    def channels(self) -> dict[str, Declaration]:
        rows = self._reading.inputs.rows
        return {name: rows.declarations.get(name, Declaration()) for name in sorted(rows.channel.distinct())}

    @property
    def rank_only(self) -> frozenset[str]:
        return self._reading.inputs.rows.rank_only

    @property
    def simulated_example(self) -> bool:
        return self._reading.inputs.summary.simulated_example

    @property
    def memo(self) -> dict[str, Any]:
        """What later layers derived from this pool and may need again."""
        return self._reading.memo

    # These resolve the candidates' structures, so call `read_to` first.

    @property
    def rows(self) -> Candidates:
        """The rows that were kept, which `Listing.row` indexes."""
        return self._reading.resolved.rows

    @property
    def pool(self) -> Pool:
        return self._reading.resolved.pool

    @property
    def listings(self) -> dict[str, Listing]:
        return self._reading.resolved.listings

    @property
    def summary(self) -> DataSummary:
        return self._reading.resolved.summary

    @cached_property
    def answers(self) -> Answers | None:
        answers = self._reading.resolved.answers if self.truth else None
        return replace(answers, sample=self._sample) if answers and self._sample is not None else answers

    def require_answers(self) -> Answers:
        if self.answers is None:
            raise InputError("this needs the answers; give the truth (--truth)")
        return self.answers

    def read_to(self, depths: Mapping[str, tuple[int, bool]]) -> "Dataset":
        """The same molecules, with some channels read only to a depth. Earlier depths are forgotten.

        Args:
            depths: By channel, how many structures to read for each molecule, and whether lower scores are better.
        """
        inputs, longest = self._reading.inputs, self._reading.inputs.rows.longest_lists
        cutting = {name: Depth(*depth) for name, depth in depths.items() if longest.get(name, 0) > depth[0]}
        reading = self._readings.setdefault(frozenset(cutting.items()), _Reading(inputs, cutting))
        return self if reading is self._reading else replace(self, _reading=reading)

    def with_sample(self, sample: Sample) -> "Dataset":
        return replace(self, _sample=sample)

    def with_channels(self, names: Collection[str]) -> "Dataset":
        inputs = self._reading.inputs
        rows = inputs.rows.without(~inputs.rows.channel.among(names))
        fewer = Dataset.of(replace(inputs, rows=replace(rows, channel=rows.channel.sorted())), self.paths)
        return replace(fewer, _sample=self._sample).read_to(self._reading.depths)


def load_dataset(
    candidates: CandidateSources | Masks | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    priors: Source | None = None,
    metric: MetricSource = DEFAULT_METRIC,
) -> Dataset:
    """Read the tables once, for use with any number of policies. With no table at all, read the bundled example.

    The dataset's molecules are those of the truth if there is one, else those of `molecules`, and else all that
    have a candidate.

    Args:
        candidates: One candidates table, several, a glob, a mapping from channel name to table, or `Masks`.
        truth: The table of known answers.
        molecules: A table of what else is known of each molecule, such as its precursor and adduct.
        priors: A table of structures and numbers, such as counts of references. A candidate with the same key
            gets each column as `prior_<column>`, and any other candidate gets no value.
        metric: The metric profile whose key says which structures are the same.
    """
    profile = profile_named(metric)
    is_example = candidates is None and truth is None and molecules is None
    if is_example:
        candidates, truth, molecules = map(example_file, ("candidates", "truth", "molecules"))
    inputs = read_inputs(candidates, truth, molecules, priors, profile, is_example=is_example)
    return Dataset.of(inputs, input_paths(candidates, truth, molecules, priors))


def dataset_without_answers(
    rows: Candidates,
    ids: list[str],
    profile: MetricProfile,
    molecules: Molecules | None = None,
    priors: Source | None = None,
) -> Dataset:
    """For a caller that has read the rows, and has chosen and checked the sorted `ids`."""
    columns = molecules.aligned(ids) if molecules else {}
    return Dataset.of(inputs_of(rows, ids, profile, columns, priors, is_example=False), ())


def input_paths(
    candidates: Dataset | CandidateSources | Masks | None, *others: Source | None
) -> tuple[OneSource, ...]:
    if isinstance(candidates, Dataset):
        return candidates.paths
    runs = candidates.runs if isinstance(candidates, Masks) else [candidates]
    sources = [
        *(source for run in runs for source in sources_of(run)),
        *(each for other in others for each in expand(other)),
    ]
    return tuple(source for source in sources if is_path(source))


def as_dataset(
    candidates: Dataset | CandidateSources | Masks | None,
    truth: Source | None,
    molecules: Source | None,
    metric: MetricSource,
) -> Dataset:
    """What every study starts from: a dataset that is loaded already, or the tables to load it from."""
    if not isinstance(candidates, Dataset):
        return load_dataset(candidates, truth, molecules, metric=metric)
    if truth is not None or molecules is not None:
        raise InputError("a dataset already holds its truth and molecules; pass them to load_dataset")
    if candidates.profile != (profile := profile_named(metric)):
        raise InputError(f"the dataset was loaded for {candidates.profile.name}; load it for {profile.name}")
    return candidates
