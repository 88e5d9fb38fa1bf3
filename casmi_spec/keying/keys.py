"""`keys`: add the key to a table of any size, in bounded memory, resuming after a kill."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from casmi_spec.chem import lookup
from casmi_spec.chem.release import sign
from casmi_spec.compute.cluster import cluster_workers
from casmi_spec.core.errors import InputError, counted, log
from casmi_spec.core.files import PathLike, atomic_path, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Result
from casmi_spec.data.stamp import digest_of, stamped
from casmi_spec.data.structures import smiles_in
from casmi_spec.io.arrow import from_texts, null_where
from casmi_spec.io.layout import STRUCTURE_NAMES, Layout, making_room
from casmi_spec.io.read import read_table, stream_table
from casmi_spec.io.source import Source
from casmi_spec.io.table import Table
from casmi_spec.io.write import require_writable, write_pieces
from casmi_spec.keying.checkpoints import checkpoints_for, save_keys, saved_keys

_ROWS_PER_CHECKPOINT = 20_000
_ROWS_PER_WORKER = 2_000


class Keyed(Result):
    output: str
    n_rows: int
    n_without_key: int
    n_resumed: int


def key(smiles: str, *, metric: MetricSource = DEFAULT_METRIC) -> str | None:
    """The key by which the metric decides whether two structures are the same.

    Args:
        smiles: The structure.
        metric: The metric profile that defines the key.

    Returns:
        The first 14 characters of an InChIKey, or None if the structure has no key.
    """
    return lookup.keys([smiles], profile_named(metric))[smiles] or None


def keys(
    table: Source,
    output: PathLike,
    *,
    column: str | None = None,
    scheduler: str | None = None,
    metric: MetricSource = DEFAULT_METRIC,
) -> Keyed:
    """Write a table's rows, in their order, with a further column `key`.

    Args:
        table: Any table with a column of structures. It is read piece by piece, so it may be of any size.
        output: The file to write. Parquet and Feather hold a stamp, which lets other commands trust the keys.
        column: The column of structures, if it is not `smiles` or another known name.
        scheduler: The address of a Dask cluster to compute on.
        metric: The metric profile that defines the key.
    """
    profile = profile_named(metric)
    signature = sign(profile)
    refuse_overwrite([output], [table])
    require_writable(output)
    layout = Layout(("smiles",), (), {"smiles": (column,) if column else STRUCTURE_NAMES})
    # A first reading finds a bad row now rather than hours in, and gives the progress bar its length.
    n_rows = sum(len(piece) for piece in stream_table(table, layout))
    counts: Counter[str] = Counter()
    saved: list[Path] = []
    with checkpoints_for(output) as checkpoints, ExitStack() as stack:
        workers = stack.enter_context(cluster_workers(scheduler)) if scheduler else None
        advance = stack.enter_context(progress("keys", n_rows))
        step = max(_ROWS_PER_CHECKPOINT, _ROWS_PER_WORKER * workers.count if workers else 0)

        def keyed_pieces() -> Iterator[pa.Table]:
            for piece in _pieces(table, layout, step):
                texts = smiles_in(piece).objects().tolist()
                saved.append(checkpoints.path_for(signature, texts))
                with advance.standing_for(len(piece)):
                    if len(found := saved_keys(saved[-1])) == len(texts):
                        counts["resumed"] += len(texts)
                    else:
                        known = lookup.keys(texts, profile, workers)
                        save_keys(saved[-1], found := [known[text] for text in texts])
                counts["without"] += found.count("")
                yield pa.table({"smiles": piece.data["smiles"], "key": _key_column(found)})

        # The stamp comes before the rows in the file, so all keys are computed before any row is written.
        digest = digest_of(keyed_pieces())
        staged = checkpoints.staging / Path(output).name
        written = _with_saved_keys(_pieces(table, layout, step), saved)
        write_pieces((stamped(piece, signature, digest) for piece in written), staged)
        with atomic_path(output, [table]) as temporary:
            staged.replace(temporary)
    if counts["without"]:
        log.warning(
            f"{counted(counts['without'], 'row')} got no key: the structure is unreadable or has no InChI"
        )
    return Keyed(
        signature=signature,
        output=str(output),
        n_rows=n_rows,
        n_without_key=counts["without"],
        n_resumed=counts["resumed"],
    ).carrying(keyed=partial(_read_back, Path(output).resolve()))


def _pieces(table: Source, layout: Layout, step: int) -> Iterator[Table]:
    for whole in stream_table(table, layout):
        for start in range(0, max(len(whole), 1), step):
            yield whole.sliced(start, step)


def _key_column(found: list[str]) -> pa.Array:
    return null_where(from_texts(found).cast(pa.string()), np.array(found, dtype=object) == "")


def _with_saved_keys(pieces: Iterator[Table], saved: list[Path]) -> Iterator[pa.Table]:
    """Under the user's own column names. A `key` that was there is kept beside ours, as `key_original`."""
    for number, piece in enumerate(pieces):
        if number == len(saved) or len(found := saved_keys(saved[number])) != len(piece):
            raise InputError(f"{piece.name}: changed while it was being read; run the command again")
        names = making_room(piece.written_names, ["key"])
        yield piece.data.rename_columns(names).append_column("key", _key_column(found))


def _read_back(output: Path) -> pa.Table:
    return read_table(output, Layout(("key",))).data
