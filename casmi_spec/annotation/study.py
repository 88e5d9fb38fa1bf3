"""A laboratory's files, read into one dataset that has every feature which any of them mentions."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Record
from casmi_spec.data.candidates import read_candidates
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.molecules import read_molecules, require_shared_ids
from casmi_spec.data.resolve import resolve
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.importers.inputs import Input
from casmi_spec.io.source import Source


class InputSummary(Record):
    name: str = Field(description="The name of its channel, unless its rows name their own.")
    format: str
    files: list[str]
    id_column: str = Field(description="The column that gave the features' ids, or the name that did.")
    n_skipped: int = Field(description="Rows of an engine's files that were left out.")
    n_analogues: int = Field(
        description="Those of them that are library hits of another mass than the feature."
    )

    @classmethod
    def of(cls, read: Input) -> "InputSummary":
        return cls(
            name=read.name,
            format=read.format,
            files=list(map(str, read.paths)),
            id_column=read.id_column,
            n_skipped=read.imported.n_skipped if read.imported else 0,
            n_analogues=read.imported.n_analogues if read.imported else 0,
        )


def read_study(
    inputs: Sequence[Input], truth: Source | None, molecules: Source | None, profile: MetricProfile
) -> tuple[Dataset, Truth | None]:
    """The dataset holds no answers, since only some features have one."""
    rows = read_candidates({each.name: each.table for each in inputs}, profile)
    known = None if truth is None else read_truth(truth, profile)
    described = None if molecules is None else read_molecules(molecules)
    mentioned = set(rows.molecule.distinct()).union(*(each.imported.ids for each in inputs if each.imported))
    tables = [table for table in (known and known.molecules, described) if table]
    for table in tables:
        require_shared_ids(mentioned, rows.name, table.ids, table.name)
    ids = sorted(mentioned.union(*(table.ids for table in tables)))
    rows, pool, listings, summary = resolve(rows, ids, profile)
    pool = replace(pool, molecule_columns=described.aligned(ids) if described else {})
    return Dataset(rows, pool, listings, None, summary, paths=()), known
