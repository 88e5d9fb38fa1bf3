"""Tables with one row for each spectrum, from MGF, MSP or any table in the contest's columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.arrays import Array, Floats, Ints
from casmi_spec.core.errors import InputError
from casmi_spec.data.spectra_files import is_spectra_file, parsed, records
from casmi_spec.io.arrow import Column, from_numpy, from_texts, to_floats, to_ints
from casmi_spec.io.layout import STRUCTURE_NAMES, Layout, normal_name
from casmi_spec.io.nulls import NULL_WORDS
from casmi_spec.io.read import read_table, stream_table
from casmi_spec.io.source import Source, expand
from casmi_spec.io.table import Table, stacked

MZS, INTENSITIES = "ms2_mzs", "ms2_normalized_intensities"
SPECTRUM_SPELLINGS = {
    "smiles": STRUCTURE_NAMES,
    MZS: (MZS, "mzs"),
    INTENSITIES: (INTENSITIES, "ms2_intensities", "intensities"),
    "ionization_mode": ("ionization_mode", "ion_mode"),
}
"""For a `Layout` that names the peaks."""

# For each of our columns, the headers that may give it, best first.
_HEADERS = {
    "molecule_id": (
        "molecule_id",
        "feature_id",
        "scans",
        "scan_number",
        "scan",
        "title",
        "name",
        "compound_name",
    ),
    "spectrum_id": ("spectrum_id", "db#", "accession"),
    "smiles": STRUCTURE_NAMES,
    "precursor_mz": ("precursor_mz", "pepmass"),
    "adduct": ("adduct", "precursor_type", "ion"),
    "ionization_mode": ("ionization_mode", "ion_mode", "polarity"),
    "charge": ("charge",),
    "ms_level": ("ms_level", "spectrum_type"),
    "instrument_type": ("instrument_type", "source_instrument"),
    "collision_energy_ev": ("collision_energy_ev", "collision_energy"),
}
# MZmine writes SCANS=-1 for a merged spectrum, and GNPS quotes its N/A.
_NO_VALUE = NULL_WORDS | {'"N/A"', '""'}
_NO_ID = _NO_VALUE | {"-1"}
_RECORDS_IN_A_PIECE = 2**12
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


@dataclass(frozen=True)
class Peaks:
    """The peaks of many spectra, one after another. A spectrum whose peaks cannot be read has none."""

    offsets: Ints
    mz: Floats
    intensity: Floats

    def of(self, row: int) -> Array:
        """Rows of m/z and intensity."""
        start, stop = self.offsets[row : row + 2]
        return np.column_stack([self.mz[start:stop], self.intensity[start:stop]])


def peaks_of(table: Table) -> Peaks:
    (mz_row, mz), (intensity_row, intensity) = (_flattened(table, name) for name in (MZS, INTENSITIES))
    sizes = np.bincount(mz_row, minlength=len(table))
    sound = sizes == np.bincount(intensity_row, minlength=len(table))
    for row, values in ((mz_row, mz), (intensity_row, intensity)):
        sound[row[~(np.isfinite(values) & (values >= 0))]] = False
    offsets = np.append(0, np.cumsum(np.where(sound, sizes, 0)))
    return Peaks(offsets, mz[sound[mz_row]], intensity[sound[intensity_row]])


def _flattened(table: Table, column: str) -> tuple[Ints, Floats]:
    """Each number with its row. A cell is a list, or text such as `1.5 2` or `[1.5, 2]`."""
    lists = table.data[column]
    if not pa.types.is_nested(lists.type):
        lists = pc.split_pattern_regex(pc.utf8_trim(table.text(column).column(), "[]() "), r"[\s,;]+")
    try:
        sizes = np.nan_to_num(to_floats(pc.list_value_length(lists))).astype(np.int64)
        return np.repeat(np.arange(len(table)), sizes), _floats(pc.list_flatten(lists))
    except pa.ArrowException:
        raise InputError(
            f"{table.name}: {column} holds {lists.type}; give a list of numbers in each row"
        ) from None


def _floats(values: Column) -> Floats:
    """NaN for a text that is no number."""
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        values = pc.if_else(
            pc.match_substring_regex(values, _NUMBER), values, pa.nulls(len(values), values.type)
        )
    return to_floats(values)


def stream_spectra(source: Source, layout: Layout, name: str = "spectra") -> Iterator[Table]:
    """As `stream_table`, but an MGF or MSP file is a table too, with one row for each record, good or bad."""
    for each in expand(source):
        yield from _pieces(Path(each), layout) if is_spectra_file(each) else stream_table(each, layout, name)


def read_spectra_table(
    source: Source, layout: Layout, name: str = "spectra", *, only_ours: bool = False
) -> Table:
    """As `read_table`, with MGF and MSP files."""
    if not any(map(is_spectra_file, expand(source))):
        return read_table(source, layout, name, only_ours=only_ours)
    pieces = []
    for piece in stream_spectra(source, layout, name):
        ours = [each for each in piece.data.column_names if each in layout.required + layout.optional]
        pieces.append(
            replace(piece, data=piece.data.select(ours), written_names=tuple(ours)) if only_ours else piece
        )
    return replace(stacked(pieces), name=", ".join(dict.fromkeys(piece.name for piece in pieces)))


def _pieces(path: Path, layout: Layout) -> Iterator[Table]:
    remaining, empty = records(path), True
    while batch := list(islice(remaining, _RECORDS_IN_A_PIECE)):
        yield _table(path, [record.line for record in batch], parsed(path, batch), layout)
        empty = False
    if empty:
        raise InputError(
            f"{path}: holds no spectrum; check that it is whole, and that its extension names its format"
        )


def _table(path: Path, lines: list[int], spectra: list[dict[str, Any]], layout: Layout) -> Table:
    def header(ours: str) -> list[str]:
        names = [normal_name(name) for name in _HEADERS.get(ours, (ours,))]
        nothing = _NO_ID if ours == "molecule_id" else _NO_VALUE
        return [
            next((each[name] for name in names if each.get(name, "") not in nothing), "") for each in spectra
        ]

    others = [name for name in layout.required + layout.optional if name not in (*_HEADERS, MZS, INTENSITIES)]
    texts = {name: header(name) for name in (*_HEADERS, *others)}
    # PEPMASS may be followed by an intensity.
    mz = _floats(from_texts([re.split(r"\s", text)[0] for text in texts.pop("precursor_mz")]))
    offsets = from_numpy(np.cumsum([0, *(len(each["peaks"]) for each in spectra)], dtype=np.int32))
    peaks = [_floats(from_texts([peak[at] for each in spectra for peak in each["peaks"]])) for at in (0, 1)]
    made = _ids_from_content(mz, Peaks(to_ints(offsets), *peaks))
    texts["spectrum_id"] = [given or own for given, own in zip(texts["spectrum_id"], made, strict=True)]
    data = pa.table(
        {
            **{name: from_texts(values) for name, values in texts.items()},
            "precursor_mz": from_numpy(mz),
            MZS: pa.ListArray.from_arrays(offsets, from_numpy(peaks[0])),
            INTENSITIES: pa.ListArray.from_arrays(offsets, from_numpy(peaks[1])),
        }
    )
    return Table(str(path), data, tuple(data.column_names), lambda row: f"{path}:{lines[row]}")


def _ids_from_content(precursors: Sequence[float] | Floats, peaks: Peaks) -> list[str]:
    """A record with no id gets one that stays the same wherever the record is copied."""
    return [
        blake2b(np.append(mz, peaks.of(row)).astype("<f8").tobytes(), digest_size=10).hexdigest()
        for row, mz in enumerate(precursors)
    ]
