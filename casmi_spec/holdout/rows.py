"""Rows of a table of spectra: their metadata as labels, and copying some of them without holding them all."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.arrays import Bools
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike
from casmi_spec.core.progress import progress
from casmi_spec.data.spectra import stream_spectra
from casmi_spec.data.spectra_files import copy_records, is_spectra_file
from casmi_spec.io.arrow import Coded, Column, take
from casmi_spec.io.layout import Layout, normal_name
from casmi_spec.io.read import Source, expand
from casmi_spec.io.table import Table
from casmi_spec.io.write import write_pieces


def labels(table: Table, column: str) -> Coded:
    """Any column as sorted text; the items of a list are joined by spaces."""
    values = table.data[column]
    if not isinstance(values.type, pa.ListType | pa.LargeListType) or pa.types.is_nested(
        values.type.value_type
    ):
        return table.text(column).sorted()
    return Coded.of(pc.binary_join(values.cast(pa.list_(pa.string())), " ")).sorted()


def copy_rows(
    source: Source, keep: Bools, output: PathLike, added: Mapping[str, Column] | None = None
) -> None:
    """Under the user's own column names. `keep` and each added column have one value for each row."""
    if not is_spectra_file(output):
        write_pieces(_pieces(source, keep, added or {}, f"writing {output}"), output, [source])
    elif len(files := expand(source)) == 1 and is_spectra_file(files[0]):
        copy_records(files[0], keep, output, added)
    else:
        raise InputError(
            f"{output}: an MGF or MSP file is written only from one file of the same format; join the inputs "
            "into one, or write a table such as .parquet"
        )


def kept_rows(source: Source, keep: Bools, added: Mapping[str, Column] | None = None) -> pa.Table:
    """What `copy_rows` would write."""
    return pa.concat_tables(_pieces(source, keep, added or {}, "reading"), promote_options="permissive")


def _pieces(source: Source, keep: Bools, added: Mapping[str, Column], label: str) -> Iterator[pa.Table]:
    start = 0
    with progress(label, len(keep)) as advance:
        for piece in stream_spectra(source, Layout(("smiles",))):
            rows = np.flatnonzero(keep[start : start + len(piece)])
            data = piece.data if len(rows) == len(piece) else take(piece.data, rows)
            data = data.rename_columns(_making_room(piece.written_names, added))
            for name, values in added.items():
                data = data.append_column(name, take(values, start + rows))
            yield data.replace_schema_metadata(piece.data.schema.metadata)
            start += len(piece)
            advance(len(piece))
    if start != len(keep):
        raise InputError(f"{source}: changed while it was being read; run the command again")


def _making_room(written: tuple[str, ...], added: Mapping[str, Column]) -> list[str]:
    """A `fold` that was there is kept beside ours, as `fold_original`."""
    ours = {normal_name(name) for name in added}
    names = list(written)
    for index, name in enumerate(written):
        if normal_name(name) in ours:
            while name in names:
                name += "_original"
            names[index] = name
    return names
