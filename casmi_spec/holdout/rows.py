"""Rows of a table of spectra: their metadata as labels, and copying some of them without holding them all."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.chem.release import sign
from casmi_spec.core.arrays import Bools, Ints
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, format_suffix
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.progress import progress
from casmi_spec.data.spectra import stream_spectra
from casmi_spec.data.spectra_files import copy_records, is_spectra_file
from casmi_spec.data.stamp import digest_of, stamped, streams_trusted_keys
from casmi_spec.io.arrow import Coded, Column, take
from casmi_spec.io.layout import Layout, making_room
from casmi_spec.io.source import Source, expand, is_path
from casmi_spec.io.table import Table
from casmi_spec.io.write import require_writable, write_pieces


def labels(table: Table, column: str) -> Coded:
    """Any column as sorted text; the items of a list are joined by spaces."""
    values = table.data[column]
    if not isinstance(values.type, pa.ListType | pa.LargeListType) or pa.types.is_nested(
        values.type.value_type
    ):
        return table.text(column).sorted()
    return Coded.of(pc.binary_join(values.cast(pa.list_(pa.string())), " ")).sorted()


@dataclass(frozen=True)
class KeptRows:
    """Some rows of a source under the user's own column names. `keep` and `added` have a value for each row."""

    source: Source
    keep: Bools
    profile: MetricProfile
    added: Mapping[str, Column] = field(default_factory=dict)

    def write(self, output: PathLike) -> None:
        require_copyable(self.source, output)
        if is_spectra_file(output):
            copy_records(cast(PathLike, expand(self.source)[0]), self.keep, output, self.added)
        else:
            write_pieces(self._pieces(f"writing {output}"), output, [self.source])

    def table(self) -> pa.Table:
        return pa.concat_tables(self._pieces("reading"), promote_options="permissive")

    def _kept(self, label: str) -> Iterator[tuple[Table, pa.Table, Ints]]:
        start = 0
        with progress(label, len(self.keep)) as advance:
            for piece in stream_spectra(self.source, Layout(("smiles",), ("key",))):
                rows = np.flatnonzero(self.keep[start : start + len(piece)])
                yield piece, piece.data if len(rows) == len(piece) else take(piece.data, rows), start + rows
                start += len(piece)
                advance(len(piece))
        if start != len(self.keep):
            raise InputError(f"{self.source}: changed while it was being read; run the command again")

    def _pieces(self, label: str) -> Iterator[pa.Table]:
        # A stamp vouches for a whole table, so the kept rows of a keyed one need their own.
        keyed = all(
            not is_spectra_file(each) and streams_trusted_keys(each, self.profile)
            for each in expand(self.source)
        )
        digest = digest_of(data for _, data, _ in self._kept("reading")) if keyed else None
        for piece, data, rows in self._kept(label):
            data = data.rename_columns(making_room(piece.written_names, self.added))
            for name, values in self.added.items():
                data = data.append_column(name, take(values, rows))
            yield (
                stamped(data, sign(self.profile), digest)
                if keyed
                else data.replace_schema_metadata(piece.data.schema.metadata)
            )


def require_copyable(source: Source, *outputs: PathLike | None) -> None:
    """Refuse, before any long work, a name that the rows of `source` cannot be written under."""
    files = expand(source)
    for output in filter(None, outputs):
        if not is_spectra_file(output):
            require_writable(output)
        elif (
            len(files) != 1
            or not is_path(files[0])
            or format_suffix(Path(files[0])) != format_suffix(Path(output))
        ):
            raise InputError(
                f"{output}: an MGF or MSP file is written only from one file of the same format; join the inputs "
                "into one, or write a table such as .parquet"
            )
