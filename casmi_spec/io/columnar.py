"""Reading Parquet and Feather."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from casmi_spec.core.files import compression_of, format_suffix, open_bytes
from casmi_spec.io.layout import Layout

_BATCH_ROWS = 2**16
# Without a buffer, a row group is read whole, however large.
_BUFFER_BYTES = 2**20


def _seekable(path: Path) -> Any:
    if not compression_of(path):
        return pa.OSFile(str(path))
    with open_bytes(path) as stream:
        return pa.BufferReader(stream.read())


def _validated(data: pa.Table) -> pa.Table:
    # Nothing else checks that a damaged file's text is UTF-8.
    data.validate(full=True)
    return data


def read_parquet(path: Path, only: Layout | None, streaming: bool) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    with (
        _seekable(path) as stream,
        pq.ParquetFile(stream, pre_buffer=False, buffer_size=_BUFFER_BYTES) as file,
    ):
        names = None
        if only:
            written = file.schema_arrow.names
            resolved = zip(written, only.resolve(written, str(path)), strict=True)
            names = [name for name, ours in resolved if ours in only.required + only.optional]
        if streaming and file.metadata.num_rows:
            for batch in file.iter_batches(_BATCH_ROWS):
                yield _validated(pa.Table.from_batches([batch]))
        else:
            yield _validated(file.read(names))


def read_feather(path: Path, streaming: bool) -> Iterator[pa.Table]:
    with _seekable(path) as stream:
        if format_suffix(path) == ".arrows":
            yield _validated(pa.ipc.open_stream(stream).read_all())
            return
        file = pa.ipc.open_file(stream)
        if streaming and file.num_record_batches:
            for index in range(file.num_record_batches):
                yield _validated(pa.Table.from_batches([file.get_batch(index)]))
        else:
            yield _validated(file.read_all())
