"""Reading a study's tables and checking them against each other, before any candidate's structure is parsed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from casmi_spec.core.arrays import Array
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.candidates import CandidateSources, read_as_written
from casmi_spec.data.columns import PRIOR_DATABASES
from casmi_spec.data.ids import require_agreeing_channels, require_agreeing_ids
from casmi_spec.data.masks import Masks
from casmi_spec.data.molecules import Molecules, read_molecules
from casmi_spec.data.precursor_agreement import require_agreeing_precursors
from casmi_spec.data.priors import read_priors
from casmi_spec.data.resolve import Inputs, usable_rows
from casmi_spec.data.rows import Candidates
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.io.source import Source


def read_inputs(
    candidates: CandidateSources | Masks | None,
    truth: Source | None,
    molecules: Source | None,
    priors: Source | None,
    profile: MetricProfile,
    *,
    is_example: bool,
) -> Inputs:
    if candidates is None:
        raise InputError("give the candidates too (--candidates), or no data at all to run the example")
    described = None if molecules is None else read_molecules(molecules)
    known: Truth | None
    if isinstance(candidates, Masks):
        if truth is None:
            raise InputError("runs under masks need the answers; give the truth (--truth)")
        rows, known, described = candidates.joined(read_truth(truth, profile), described, profile)
    else:
        rows = read_as_written(candidates, profile)
        known = None if truth is None else read_truth(truth, profile)
    tables = [table for table in (known and known.molecules, described) if table]
    _require_same_molecules(rows, tables)
    ids = sorted(tables[0].ids if tables else rows.molecule.distinct())
    masks = candidates if isinstance(candidates, Masks) else None
    inputs = inputs_of(rows, ids, profile, molecule_columns(tables, ids), priors, is_example=is_example)
    return replace(inputs, truth=known, masks=masks)


def inputs_of(
    rows: Candidates,
    ids: list[str],
    profile: MetricProfile,
    columns: Mapping[str, Array],
    source_of_priors: Source | None,
    *,
    is_example: bool,
) -> Inputs:
    priors = None if source_of_priors is None else read_priors(source_of_priors, profile)
    if priors:
        if shared := sorted(set(priors.columns).intersection(rows.features) - {PRIOR_DATABASES}):
            raise InputError(
                f"{priors.name}: the candidates already have {examples(shared)}; rename that column"
            )
        rows = replace(
            rows, notes=(*rows.notes, f"{priors.name}: gives the priors {examples(priors.columns, 12)}")
        )
    rows, summary = usable_rows(rows, ids, is_example=is_example)
    return Inputs(rows, ids, profile, columns, priors, summary)


def _require_same_molecules(rows: Candidates, tables: Sequence[Molecules]) -> None:
    others = {table.name: table.ids for table in tables}
    for name, ids in others.items():
        require_agreeing_ids({rows.name: rows.molecule.distinct(), name: ids})
    require_agreeing_channels(rows.ids_by_channel(), others)
    require_agreeing_precursors(rows, tables)


def molecule_columns(tables: list[Molecules], ids: list[str]) -> dict[str, Array]:
    for table in tables[1:]:
        require_agreeing_ids({tables[0].name: ids, table.name: table.ids}, "make them agree")
        if absent := sorted(set(ids).difference(table.ids)):
            log.warning(
                f"{table.name}: has no row for {counted(len(absent), 'molecule')}: {examples(absent)}"
            )
    # Where both have a column the molecules table wins, as it does when there is no truth.
    return {name: values for table in tables for name, values in table.aligned(ids).items()}
