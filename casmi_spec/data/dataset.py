"""A dataset: the user's tables read, joined and resolved once, for any number of policies."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from casmi_spec.core.arrays import Array
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.data.answers import Answers as Answers
from casmi_spec.data.answers import answers_of
from casmi_spec.data.candidates import Candidates, CandidateSources, read_candidates, sources_of
from casmi_spec.data.example import example_file
from casmi_spec.data.masks import Masks
from casmi_spec.data.molecules import Molecules, read_molecules, require_shared_ids
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.data.resolve import DataSummary, resolve
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.io.read import Source, is_path
from casmi_spec.stats.sample import Sample


@dataclass(frozen=True, repr=False)
class Dataset:
    """The tables, read and resolved. Pass it wherever candidates are taken."""

    rows: Candidates
    """The rows that were kept, which `Listing.row` indexes."""
    pool: Pool
    listings: dict[str, Listing]
    answers: Answers | None
    summary: DataSummary
    paths: tuple[Source, ...]
    """The files read, which no output may replace."""
    memo: dict[str, Any] = field(default_factory=dict, init=False)
    """What later layers derived from it and may need again."""

    def __repr__(self) -> str:
        sizes = counted(self.pool.n_molecules, "molecule"), counted(self.pool.n_candidates, "candidate")
        return f"<Dataset of {' and '.join(sizes)} from {examples(self.listings, 9)}>"

    def with_channels(self, names: Collection[str]) -> "Dataset":
        return replace(self, listings={name: rows for name, rows in self.listings.items() if name in names})

    def with_sample(self, sample: Sample) -> "Dataset":
        return replace(self, answers=replace(self.require_answers(), sample=sample))

    def require_answers(self) -> Answers:
        if self.answers is None:
            raise InputError("this needs the answers; give the truth (--truth)")
        return self.answers


def load_dataset(
    candidates: CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    metric: MetricSource = DEFAULT_METRIC,
) -> Dataset:
    """Read and resolve the tables; with none at all, the bundled example.

    The molecules are those of the truth if there is one, else those of `molecules`, else all that have a row.
    """
    profile = profile_named(metric)
    is_example = candidates is None and truth is None and molecules is None
    if is_example:
        candidates, truth, molecules = map(example_file, ("candidates", "truth", "molecules"))
    elif candidates is None:
        raise InputError("give the candidates too (--candidates), or no data at all to run the example")
    described = None if molecules is None else read_molecules(molecules)
    known: Truth | None
    if isinstance(candidates, Masks):
        if truth is None:
            raise InputError("runs under masks need the answers; give the truth (--truth)")
        rows, known, described = candidates.joined(read_truth(truth, profile), described, profile)
    else:
        rows = read_candidates(candidates, profile)
        known = None if truth is None else read_truth(truth, profile)
    tables = [table for table in (known and known.molecules, described) if table]
    for table in tables:
        require_shared_ids(rows.molecule.distinct(), rows.name, table.ids, table.name)
    ids = sorted(tables[0].ids if tables else rows.molecule.distinct())

    rows, pool, listings, summary = resolve(rows, ids, profile)
    pool = replace(pool, molecule_columns=molecule_columns(tables, ids))
    return Dataset(
        rows=rows,
        pool=pool,
        listings=listings,
        answers=answers_of(known, pool, listings, candidates if isinstance(candidates, Masks) else None)
        if known
        else None,
        summary=summary.model_copy(update={"simulated_example": is_example}),
        paths=input_paths(candidates, truth, molecules),
    )


def input_paths(candidates: Dataset | CandidateSources | None, *others: Source) -> tuple[Source, ...]:
    if isinstance(candidates, Dataset):
        return candidates.paths
    runs = candidates.runs if isinstance(candidates, Masks) else [candidates]
    sources = [*(source for run in runs for source in sources_of(run)), *others]
    return tuple(source for source in sources if is_path(source) or isinstance(source, list | tuple))


def as_dataset(
    candidates: Dataset | CandidateSources | None,
    truth: Source | None,
    molecules: Source | None,
    metric: MetricSource,
) -> Dataset:
    """What every study starts from: a dataset that is loaded already, or the tables to load it from."""
    if not isinstance(candidates, Dataset):
        return load_dataset(candidates, truth, molecules, metric=metric)
    if truth is not None or molecules is not None:
        raise InputError("a dataset already holds its truth and molecules; pass them to load_dataset")
    if candidates.pool.profile != (profile := profile_named(metric)):
        raise InputError(
            f"the dataset was loaded for {candidates.pool.profile.name}; load it for {profile.name}"
        )
    return candidates


def molecule_columns(tables: list[Molecules], ids: list[str]) -> dict[str, Array]:
    for table in tables[1:]:
        require_shared_ids(ids, tables[0].name, table.ids, table.name)
        if absent := sorted(set(ids).difference(table.ids)):
            log.warning(
                f"{table.name}: has no row for {counted(len(absent), 'molecule')}: {examples(absent)}"
            )
    # Where both have a column the molecules table wins, as it does when there is no truth.
    return {name: values for table in tables for name, values in table.aligned(ids).items()}


def dataset_without_answers(
    rows: Candidates, ids: list[str], profile: MetricProfile, molecules: Molecules | None = None
) -> Dataset:
    """For a caller that has read the rows, and has chosen and checked the sorted `ids`."""
    rows, pool, listings, summary = resolve(rows, ids, profile)
    pool = replace(pool, molecule_columns=molecules.aligned(ids) if molecules else {})
    return Dataset(rows, pool, listings, None, summary, paths=())
