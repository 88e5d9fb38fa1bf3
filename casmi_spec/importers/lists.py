"""Keeping different lists apart: by channel, and by the spectrum that each was made for."""

from collections.abc import Sequence

import numpy as np

from casmi_spec.core.arrays import Ints, run_starts
from casmi_spec.core.errors import InputError, clipped
from casmi_spec.data.unnamed_engines import ScoredRows, require_one_engine
from casmi_spec.importers.columns import ID, MARK, OTHER
from casmi_spec.importers.finding import legible
from casmi_spec.importers.ion_modes import MODE_NAMES
from casmi_spec.importers.rows import Rows
from casmi_spec.io.arrow import Coded, from_texts, sorting_order


def _combinations(columns: Sequence[Coded]) -> tuple[list[tuple[str, ...]], Ints]:
    """The distinct combinations of the columns' texts, and which one each row has."""
    code = np.zeros(len(columns[0].codes), dtype=np.int64)
    first = code[:1]
    for column in columns:
        if len(column.values) > 1:
            both = code * len(column.values) + column.codes
            _, first, code = np.unique(both, return_index=True, return_inverse=True)
    return list(zip(*(column.rows(first).objects() for column in columns), strict=True)), code


def channels_of(rows: Rows, given: str | None, default: str, *, by_mode: bool) -> Coded:
    """A name for each list: by the table's own channel, by the part of the run and, if asked, by ion mode."""
    own = rows.table.text("channel") if "channel" in rows.table else Coded.constant("", len(rows.file))
    part = rows.text("part") if "part" in rows.table else rows.by_file([file.part for file in rows.files])
    modes = rows.by_file([MODE_NAMES.get(file.mode, "") if by_mode else "" for file in rows.files])
    combinations, code = _combinations([own, part, modes])
    names = []
    for own_name, part_name, mode_name in combinations:
        pieces = [given or own_name or default]
        if given and len(own.values) > 1:
            pieces.append(own_name)
        if len(part.values) > 1:
            pieces.append(part_name)
        names.append("_".join(filter(None, [*pieces, mode_name])))
    return Coded.of(from_texts(names)).rows(code)


def require_engines_to_be_named(rows: Rows, *, are_ranks: bool) -> None:
    """Refuse to write several engines' rows as one channel."""
    others = [name for name in rows.table.data.column_names if name.startswith(OTHER)]
    if columns := {name.removeprefix(OTHER): rows.table.numbers_or_text(name) for name in others}:
        _, query = _combinations([rows.molecule, rows.text("spectrum_id")])
        scored = ScoredRows(rows.molecule, query, rows.smiles, rows.score, are_ranks)
        try:
            require_one_engine(rows.table.name, columns, scored)
        except InputError as error:
            if any(name.startswith(ID) for name in rows.table.data.column_names):
                raise
            raise InputError(
                f"{error}. If that column tells molecules apart, name it with --id-column"
            ) from None


def _origins(rows: Rows, written_ids: Coded) -> dict[str, Coded]:
    """Everything in which two spectra can be seen to differ."""
    marks = dict.fromkeys(name for file in rows.files for name in file.form.spectrum_marks)
    return {
        "file": Coded(from_texts([file.relative for file in rows.files]), rows.file),
        "name before --id-pattern": written_ids,
        **{name: rows.text(MARK + name) for name in marks if MARK + name in rows.table},
    }


def _first_clash(origin: Coded, lists: Sequence[Ints], keep: Ints) -> Ints | None:
    """Two rows of one list that differ in `origin`."""
    keep = keep[~origin.is_empty()[keep]]
    order = keep[sorting_order([column[keep] for column in (*lists[::-1], origin.codes)])]
    clash = run_starts(origin.codes[order]) & ~run_starts(*(column[order] for column in lists))
    return order[clash.argmax() - 1 :][:2] if clash.any() else None


def require_one_spectrum(rows: Rows, written_ids: Coded, channels: Coded, mode: Ints, keep: Ints) -> None:
    """Refuse different spectra under one id, unless they are in different channels or ion modes."""
    # A file that is in no mode's folder may be of either mode.
    modes = [mode] if mode[keep].all() else []
    for name, origin in _origins(rows, written_ids).items():
        if (pair := _first_clash(origin, [rows.molecule.codes, channels.codes, *modes], keep)) is not None:
            raise InputError(_about_clash(rows, name, origin, pair))


def merged_spectra(rows: Rows, written_ids: Coded, channels: Coded, keep: Ints) -> Coded:
    """A spectrum_id for each row, from its file's name and whatever else tells a molecule's spectra apart."""
    file, *others = _origins(rows, written_ids).values()
    lists = [rows.molecule.codes, channels.codes, rows.file]
    differing = [origin for origin in others if _first_clash(origin, lists, keep) is not None]
    combinations, code = _combinations([file, *differing, rows.text("spectrum_id")])
    return Coded.of(from_texts([":".join(filter(None, each)) for each in combinations])).rows(code)


def _about_clash(rows: Rows, name: str, origin: Coded, pair: Ints) -> str:
    molecule = rows.molecule.rows(pair).objects()[0]
    if name == "file":
        first, second = (legible(rows.files[file].path) for file in rows.file[pair])
        return (
            f"{first} and {second} both hold {molecule!r}; import each run on its own, or pass --merge if "
            "they are spectra of one molecule"
        )
    first, second = map(clipped, origin.rows(pair).objects())
    return (
        f"{rows.table.where(pair.max())}: the id {molecule!r} (from {', '.join(rows.id_sources)}) is shared by "
        f"different spectra, whose {name} is {first!r} and {second!r}; give `casmi-spec import` a column that "
        "tells them apart with --id-column, or pass --merge if they are spectra of one molecule"
    )
