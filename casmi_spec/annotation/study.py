"""A laboratory's files, read into one dataset."""

from collections.abc import Sequence

from pydantic import Field

from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Record
from casmi_spec.data.candidates import read_as_written
from casmi_spec.data.dataset import Dataset, dataset_without_answers
from casmi_spec.data.ids import require_agreeing_channels
from casmi_spec.data.molecules import Molecules, read_molecules
from casmi_spec.data.precursor_agreement import require_agreeing_precursors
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
    inputs: Sequence[Input],
    truth: Source | None,
    molecules: Source | None,
    priors: Source | None,
    profile: MetricProfile,
) -> tuple[Dataset, Truth | None]:
    """The features are those of `molecules`, or else all that any file mentions.

    The dataset holds no answers, since only some features have one.
    """
    rows = read_as_written({each.name: each.table for each in inputs}, profile)
    known = None if truth is None else read_truth(truth, profile)
    described = None if molecules is None else read_molecules(molecules)
    by_engine = rows.ids_by_channel()
    for each in inputs:
        # An engine's files also mention the features for which it kept no candidate.
        if each.imported:
            by_engine |= dict.fromkeys(each.imported.channels, each.imported.ids)
    tables = [table for table in (known and known.molecules, described) if table]
    by_table = {table.name: table.ids for table in tables}
    require_agreeing_channels(by_engine, by_table)
    require_agreeing_precursors(rows, tables)
    ids = sorted(set().union(*by_engine.values(), *by_table.values()))
    if described and (unlisted := sorted(set(ids).difference(described.ids))):
        log.warning(
            f"{described.name}: does not list {counted(len(unlisted), 'feature')}, which will have no row: "
            f"{examples(unlisted)}"
        )
        ids = sorted(described.ids)
        known = known and _answers_for(known, described)
    return dataset_without_answers(rows, ids, profile, described, priors), known


def _answers_for(truth: Truth, molecules: Molecules) -> Truth:
    listed = set(molecules.ids)
    kept = [row for row, molecule in enumerate(truth.ids) if molecule in listed]
    if not kept:
        raise InputError(
            f"{truth.molecules.name}: has no answer for any feature of {molecules.name}; add some"
        )
    return Truth(
        molecules=Molecules(truth.molecules.name, [truth.ids[row] for row in kept], {}),
        written_ids=[truth.written_ids[row] for row in kept],
        answers=[truth.answers[row] for row in kept],
        keys=[truth.keys[row] for row in kept],
    )
