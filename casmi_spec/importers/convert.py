"""`import`: an engine's files in, one candidates table out."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from casmi_spec.chem.release import sign
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.files import PathLike, bare_name, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.data.declarations import Role, read_declarations
from casmi_spec.data.molecules import read_molecules
from casmi_spec.importers import skipping
from casmi_spec.importers.choices import ImportChoices
from casmi_spec.importers.finding import find_files, legible
from casmi_spec.importers.format import MASS_TOLERANCE, Format
from casmi_spec.importers.formats import FORMATS, format_name
from casmi_spec.importers.lists import (
    channels_of,
    merged_spectra,
    require_engines_to_be_named,
    require_one_spectrum,
)
from casmi_spec.importers.naming import renamer
from casmi_spec.importers.result import Imported, Skipped
from casmi_spec.importers.rows import read_rows
from casmi_spec.importers.writing import candidates_table, with_plain_text
from casmi_spec.io.archive import is_zip, unpacked
from casmi_spec.io.read import within_memory
from casmi_spec.io.source import Source, expand, is_path
from casmi_spec.io.table import Table
from casmi_spec.io.write import require_writable, write_table

_EXAMPLES = 3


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
    score_column: str | Sequence[str] | None = None,
    rank_column: str | None = None,
    channel_column: str | None = None,
    role: Role | None = None,
    lower_is_better: bool | None = None,
    score_scale: float | None = None,
    mass_tolerance: float = MASS_TOLERANCE,
    merge: bool = False,
) -> Imported:
    """Turn an engine's own files into one candidates table.

    Args:
        format: The engine, such as `sirius` or `gnps`, or `table` for any other table.
        path: A file, a folder, a zip archive, a glob, or several of these.
        output: Where to write the table. With or without it, the result's `to_frame()` gives the table.
        channel: The channel's name. The default is a table's own, or else the name of `output`. Without
            `output`, it is the name of the format, or of the file for `table`.
        id_pattern: How the engine's names become your ids, as in `("query_{}", "challenge_{}")`.
        molecules: A table of the molecules to keep. Each keeps only the results for its own ion mode.
        id_column: The column of ids, in place of the one that the format would use.
        smiles_column: The column of SMILES or InChI.
        score_column: The column of scores. If several are given, each becomes a channel.
        rank_column: A column of ranks, for a table that has no scores.
        channel_column: The column that says which engine each row comes from.
        role: `library` for measured spectra, `database` for known structures, `expansion` for generated ones.
        lower_is_better: Whether the score is a distance. Like `role`, it overrides what the format declares.
        score_scale: The highest possible score, if the score is a similarity that starts at 0.
        mass_tolerance: A library hit whose m/z is further than this from the query's is an analogue, and is
            skipped.
        merge: Whether to accept several spectra for one molecule. Each then gets its own `spectrum_id`.
    """
    format = format_name(format)
    scores = [score_column] if isinstance(score_column, str) else list(score_column or ())
    choices = ImportChoices(
        id_column, smiles_column, scores, rank_column, channel_column, role, lower_is_better, score_scale
    )
    form = choices.applied_to(FORMATS.named(format))
    if not 0 <= mass_tolerance < math.inf:
        raise InputError(f"the mass tolerance is {mass_tolerance}; give a difference in m/z, such as 0.02")
    signature = sign(profile_named(DEFAULT_METRIC), plugins=FORMATS.plugins_of(format))
    rename = renamer(*id_pattern) if id_pattern else str
    require_writable(output)
    paths = _paths(path)
    name = str(paths[0]) if len(paths) == 1 else examples(paths)
    with ExitStack() as stack, within_memory(name):
        folders = {each: stack.enter_context(unpacked(each)) for each in paths if is_zip(each)}
        found, others = find_files([folders.get(each, each) for each in paths], form)
        unzipped = [file.path for file in found if not any(map(file.path.is_relative_to, folders.values()))]
        inputs = [*folders, *unzipped]
        refuse_overwrite([output], [molecules, *inputs, *others])
        if (as_written := read_rows(found)) is None:
            raise InputError(f"{name}: no file lists a candidate; give {form.expects}")
        rows = replace(as_written, molecule=as_written.molecule.mapped(lambda text: text and rename(text)))

        mode = np.array([file.mode for file in rows.files])[rows.file]
        reasons = skipping.faults(rows, mass_tolerance)
        if molecules is not None:
            reasons = skipping.unwanted(rows, mode, read_molecules(molecules), name) | reasons
        keep, skipped = skipping.kept(rows, reasons)
        if not len(keep):
            raise _nothing_left(skipped, form)
        both_modes = bool(skipping.in_both_modes(rows.molecule.rows(keep), mode[keep]).any())
        # If the molecules table gives a molecule both modes, each mode's list is that of one of its spectra.
        split = both_modes and molecules is None
        if not channel:
            require_engines_to_be_named(rows, are_ranks=bool(rank_column))
        default = bare_name(Path(output or paths[0])) if output or form.any_table else format
        channels = channels_of(rows, channel, default, by_mode=split)
        if not merge:
            require_one_spectrum(rows, as_written.molecule, channels, mode, keep)
        if merge or (both_modes and not split):
            spectra = merged_spectra(rows, as_written.molecule, channels, keep)
        else:
            spectra = rows.text("spectrum_id")
        table = candidates_table(rows, keep, channels, spectra, as_ranks=bool(rank_column))

    channels, ids = channels.rows(keep).sorted(), rows.molecule.rows(keep).sorted()
    written = Table(name, table)
    declared = read_declarations(written, written.text("channel"))
    if split:
        log.warning(
            f"{name}: holds the same queries in both ion modes, so they are written as the channels "
            f"{examples(channels.distinct(), 4)}; give --molecules with ion_mode or adduct to keep each "
            "molecule's own mode alone"
        )
    if output:
        write_table(with_plain_text(table), output, [molecules, *inputs])
    for archive, folder in folders.items():
        skipped = [
            each.model_copy(update={"first": each.first.replace(str(folder), str(archive))})
            for each in skipped
        ]
    result = Imported(
        signature=signature,
        format=format,
        output=str(output) if output else None,
        n_files=len(found),
        n_empty_files=len(found) - len(rows.files),
        n_other_files=len(others),
        other_file_examples=sorted({legible(other.name) for other in others})[:_EXAMPLES],
        n_read=len(rows.file),
        n_written=len(keep),
        n_skipped=len(rows.file) - len(keep),
        skipped=skipped,
        n_analogues=sum(each.n_rows for each in skipped if each.reason == skipping.ANALOGUE),
        n_molecules=len(ids.values),
        id_column=", ".join(rows.id_sources),
        id_examples=ids.values[:_EXAMPLES].to_pylist(),
        channels=dict(zip(channels.distinct(), np.bincount(channels.codes).tolist(), strict=True)),
        roles={each: declared[each].role if each in declared else None for each in channels.distinct()},
        priors=[column for column in table.column_names if column.startswith("prior_")],
    )
    every_id = sorted(set(rows.molecule.distinct()) - {""})
    return result.carrying(candidates=partial(with_plain_text, table))._from(table, inputs, every_id)


def _paths(path: PathLike | Sequence[PathLike]) -> list[Path]:
    sources = expand(path)
    paths = [Path(source) for source in sources if is_path(source)]
    if not paths or len(paths) < len(sources):
        raise InputError("an importer reads files; give the path of a file, a folder or a zip archive")
    return paths


def _nothing_left(skipped: Sequence[Skipped], form: Format) -> InputError:
    reasons = "; ".join(f"{counted(each.n_rows, 'row')}: {each.reason}" for each in skipped)
    remedy = f"if the engine found nothing, leave this input out, and otherwise give {form.expects}"
    if skipped[-1].reason == skipping.ANALOGUE:
        remedy = (
            "search without analogues, or widen --mass-tolerance if the precursors were measured coarsely"
        )
    return InputError(f"{skipped[0].first}: every row was skipped ({reasons}); {remedy}")
