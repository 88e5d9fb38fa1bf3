"""`import`: an engine's files in, one candidates table out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, PrivateAttr

from casmi_spec.chem.release import sign
from casmi_spec.core.arrays import Bools, Ints, group_any, run_starts, stable_hashes
from casmi_spec.core.errors import InputError, examples, log
from casmi_spec.core.files import PathLike, bare_name, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.data.molecules import read_molecules, require_shared_ids
from casmi_spec.importers.details import details_of
from casmi_spec.importers.finding import find_files, legible
from casmi_spec.importers.format import Format
from casmi_spec.importers.formats import format_named
from casmi_spec.importers.ion_modes import MODE_NAMES, modes_of
from casmi_spec.importers.naming import renamer
from casmi_spec.importers.rows import Rows, read_rows
from casmi_spec.io.arrow import Coded, each_text, from_numpy, from_texts
from casmi_spec.io.read import Source, expand, within_memory
from casmi_spec.io.write import write_table

_EXAMPLES = 3
_ANALOGUE = "an analogue: a library hit of another mass"


class Skipped(Record):
    reason: str
    n_rows: int
    first: str = Field(description="The file and line of the first such row.")


class Imported(Result):
    format: str
    output: str | None
    n_files: int = Field(description="Files read, with the empty ones.")
    n_empty_files: int = Field(description="Files in which the engine listed no candidate.")
    n_other_files: int = Field(description="Files of the folder that the format does not read.")
    other_file_examples: list[str]
    n_read: int
    n_written: int
    n_skipped: int
    skipped: list[Skipped]
    n_molecules: int
    id_column: str = Field(description="The column that gave the ids, or the name that did.")
    id_examples: list[str]
    n_analogues: int = Field(description="Library hits of another mass than their query, which are skipped.")
    channels: dict[str, int] = Field(description="Rows written, by channel.")
    _table: pa.Table = PrivateAttr()
    _ids: list[str] = PrivateAttr()
    _paths: list[Path] = PrivateAttr()

    @property
    def table(self) -> pa.Table:
        """The candidates table."""
        return self._table

    @property
    def ids(self) -> list[str]:
        """Every id in the files, with those that were left without a candidate."""
        return self._ids

    @property
    def paths(self) -> list[Path]:
        """The files that were read."""
        return self._paths


def import_candidates(
    format: str,
    path: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    channel: str | None = None,
    id_pattern: tuple[str, str] | None = None,
    molecules: Source | None = None,
    id_column: str | None = None,
    smiles_column: str | None = None,
    score_column: str | None = None,
    rank_column: str | None = None,
    merge: bool = False,
) -> Imported:
    """Write an engine's files (a file, a folder, a glob or several) as one candidates table.

    The channel is named after `output` unless `channel` is given. `id_pattern` maps the engine's names to ids,
    as ("query_{}", "challenge_{}") does. `molecules` keeps only those molecules, each in its own ion mode.
    `merge` accepts several files for one molecule, each as a spectrum of it.
    """
    signature = sign(profile_named(DEFAULT_METRIC))
    if score_column and rank_column:
        raise InputError("give a score column or a rank column, not both")
    form = _with_columns(
        format, molecule_id=id_column, smiles=smiles_column, score=score_column or rank_column
    )
    rename = renamer(*id_pattern) if id_pattern else str
    paths = expand(path)
    name = str(paths[0]) if len(paths) == 1 else examples(paths)
    found, others = find_files(paths, form)
    inputs = [molecules, *(file.path for file in found)]
    refuse_overwrite([output], [*inputs, *others])
    with within_memory(name):
        rows = read_rows(found)
    if rows is None:
        raise InputError(f"{name}: no file lists a candidate; give {form.expects}")
    rows = replace(rows, molecule=rows.molecule.mapped(lambda text: text and rename(text)))

    mode = np.array([file.mode for file in rows.files])[rows.file]
    reasons = {
        "no id": rows.molecule.is_empty(),
        "no structure, or an unreadable InChI": rows.smiles.is_empty(),
        "the score is empty, NaN or infinite": ~np.isfinite(rows.score),
        _ANALOGUE: (np.abs(rows.numbers("precursor_mz") - rows.numbers("library_mz")) > 0.02001),
    }
    if molecules is not None:
        reasons = _unwanted(rows, mode, molecules, name) | reasons
    keep, skipped = _kept(rows, reasons)
    if not keep.any():
        raise InputError(
            f"{skipped[0].first}: every row was skipped ({skipped[0].reason}); give {form.expects}"
        )
    split = bool(_in_both_modes(rows.molecule.rows(keep), mode[keep]).any())
    channels = (
        _channels(rows, mode if split else 0 * mode, channel, bare_name(Path(output)) if output else format)
        .rows(keep)
        .sorted()
    )
    if split:
        log.warning(
            f"{name}: holds the same queries in both ion modes, so they are written as the channels "
            f"{examples(channels.distinct(), 4)}; give --molecules with ion_mode or adduct to keep each "
            "molecule's own mode alone"
        )
    ids, smiles, score = rows.molecule.rows(keep).sorted(), rows.smiles.rows(keep), rows.score[keep]
    if not merge:
        _require_one_file_a_list(rows, rows.file[keep], ids, channels)

    # Ties go in the order of a hash: the engine's own order often gives the answer away.
    tie = stable_hashes(each_text(smiles.values))[smiles.codes]
    spectra = rows.each_file(lambda file: file.relative) if merge else rows.text("spectrum_id")
    spectra = spectra.rows(keep).sorted()
    order = np.lexsort((tie, score if rank_column else -score, spectra.codes, channels.codes, ids.codes))
    texts = {"molecule_id": ids, "channel": channels, "smiles": smiles}
    if not spectra.is_empty().all():
        texts["spectrum_id"] = spectra
    columns = {column: values.rows(order).column() for column, values in texts.items()}
    columns["rank" if rank_column else "score"] = from_numpy(score[order])
    written = np.flatnonzero(keep)[order]
    for column, values in details_of(rows).items():
        if isinstance(values, Coded):
            if not values.is_empty()[written].all():
                columns[column] = values.rows(written).column()
        elif (known := np.isfinite(values[written])).any():
            columns[column] = pc.if_else(
                from_numpy(known.view(np.uint8)).cast(pa.bool_()),
                from_numpy(values[written]),
                pa.nulls(len(known), pa.float64()),
            )
    table = pa.table(columns)
    if output:
        write_table(table, output, inputs)
    result = Imported(
        signature=signature,
        format=format,
        output=str(output) if output else None,
        id_column=", ".join(rows.id_sources),
        n_analogues=sum(each.n_rows for each in skipped if each.reason == _ANALOGUE),
        n_files=len(found),
        n_empty_files=len(found) - len(rows.files),
        n_other_files=len(others),
        other_file_examples=sorted({legible(other.name) for other in others})[:_EXAMPLES],
        n_read=len(keep),
        n_written=len(score),
        n_skipped=len(keep) - len(score),
        skipped=skipped,
        n_molecules=len(ids.values),
        id_examples=ids.values[:_EXAMPLES].to_pylist(),
        channels=dict(zip(channels.distinct(), np.bincount(channels.codes).tolist(), strict=True)),
    )
    result._table, result._paths = table, [file.path for file in found]
    result._ids = sorted(set(rows.molecule.distinct()) - {""})
    return result


def _with_columns(format: str, **named: str | None) -> Format:
    """The format, with the columns that the user named in place of its own."""
    form = format_named(format)
    given = {ours: (theirs,) for ours, theirs in named.items() if theirs}
    if not given:
        return form
    if form.shape != "header":
        raise InputError(f"the columns of {format} files are fixed; to name columns, use the format `table`")
    if len(set(given.values())) < len(given):
        raise InputError("one column is named for two purposes; name a different one for each")
    if ids := given.pop("molecule_id", None):
        form = replace(form, ids=ids, named_by="nothing", name_columns=())
    return replace(form, columns={**form.columns, **given})


def _in_both_modes(molecule: Coded, mode: Ints) -> Bools:
    """For each distinct id."""
    size = len(molecule.values)
    return group_any(molecule.codes, mode > 0, size) & group_any(molecule.codes, mode < 0, size)


def _unwanted(rows: Rows, mode: Ints, source: Source, name: str) -> dict[str, Bools]:
    molecules, ids = read_molecules(source), rows.molecule.distinct()
    require_shared_ids(ids, name, molecules.ids, molecules.name, "map them with --id-pattern")
    modes = modes_of(molecules)
    listed = np.array([molecule in modes for molecule in ids])
    own = np.array([modes.get(molecule, 0) for molecule in ids])
    if len(unsettled := np.flatnonzero(listed & (own == 0) & _in_both_modes(rows.molecule, mode))):
        raise InputError(
            f"{molecules.name}: gives no ion mode for {examples(sorted(ids[at] for at in unsettled))}, which "
            f"{name} holds in both; fill in ion_mode (positive or negative) or adduct (like [M+H]+)"
        )
    return {
        "the id is not in the molecules table": ~listed[rows.molecule.codes],
        "the molecule has the other ion mode": own[rows.molecule.codes] * mode < 0,
    }


def _kept(rows: Rows, reasons: dict[str, Bools]) -> tuple[Bools, list[Skipped]]:
    """A row is counted under the first reason that holds."""
    keep, skipped = np.ones(len(rows.score), dtype=bool), []
    for reason, holds in reasons.items():
        if len(lost := np.flatnonzero(keep & holds)):
            skipped.append(
                Skipped(reason=reason, n_rows=len(lost), first=legible(rows.table.where(int(lost[0]))))
            )
        keep &= ~holds
    return keep, skipped


def _channels(rows: Rows, mode: Ints, given: str | None, default: str) -> Coded:
    """One name for each list that must be kept apart: by the table's own channel, by part and by ion mode."""
    listed = rows.text("channel")
    part_of = rows.text("part") if "part" in rows.table else rows.each_file(lambda file: file.part)
    own, parts = listed.distinct(), part_of.distinct()
    shape = len(own), len(parts), 3
    used, codes = np.unique(
        np.ravel_multi_index((listed.codes, part_of.codes, mode + 1), shape), return_inverse=True
    )
    names = []
    for channel, part, shifted in zip(*np.unravel_index(used, shape), strict=True):
        base = [given, own[channel] * (len(own) > 1)] if given else [own[channel] or default]
        pieces = *base, parts[part] * (len(parts) > 1), MODE_NAMES.get(int(shifted) - 1)
        names.append("_".join(filter(None, pieces)))
    return Coded.of(from_texts(names)).rows(codes)


def _require_one_file_a_list(rows: Rows, file: Ints, ids: Coded, channels: Coded) -> None:
    order = np.lexsort((file, channels.codes, ids.codes))
    clash = run_starts(file[order]) & ~run_starts(ids.codes[order], channels.codes[order])
    if clash.any():
        first, second = order[clash.argmax() - 1], order[clash.argmax()]
        raise InputError(
            f"{rows.files[file[first]].path} and {rows.files[file[second]].path} both hold "
            f"{ids.distinct()[ids.codes[first]]!r}; import each run on its own, or pass --merge if they "
            "are spectra of one molecule"
        )
