"""`keys`: add the key to a table of any size, in bounded memory, resuming after a kill."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

import pyarrow as pa

from casmi_spec.chem import lookup
from casmi_spec.chem.release import sign
from casmi_spec.compute.cluster import cluster_workers
from casmi_spec.compute.workers import Workers
from casmi_spec.core.errors import counted, log
from casmi_spec.core.files import PathLike, atomic_path, refuse_overwrite, write_text, writing
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, profile_named
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Result, Signature
from casmi_spec.data.stamp import stamped
from casmi_spec.io.layout import STRUCTURE_NAMES, Layout
from casmi_spec.io.read import Source, stream_table
from casmi_spec.io.table import Table
from casmi_spec.io.write import write_pieces

_ROWS_A_CHECKPOINT = 20_000
_ROWS_A_WORKER = 2_000


class Keyed(Result):
    output: str
    n_rows: int
    n_without_key: int
    n_resumed: int


def key(smiles: str, *, metric: str = DEFAULT_METRIC) -> str | None:
    """The key of one SMILES; None if it has none."""
    return lookup.keys([smiles], profile_named(metric))[smiles] or None


def keys(
    table: Source,
    output: PathLike,
    *,
    column: str | None = None,
    scheduler: str | None = None,
    metric: str = DEFAULT_METRIC,
) -> Keyed:
    """Write the table's rows, in order, plus `key`. Only Parquet can hold the stamp that makes it trusted."""
    profile = profile_named(metric)
    signature = sign(profile)
    refuse_overwrite([output], [table])
    layout = Layout(("smiles",), ("key",), {"smiles": (column,) if column else STRUCTURE_NAMES})
    # A first reading finds a bad row now rather than hours in, and gives the progress bar its length.
    n_rows = sum(len(piece) for piece in stream_table(table, layout))
    checkpoints = Path(f"{output}.casmi-spec-partial")
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        workers = stack.enter_context(cluster_workers(scheduler)) if scheduler else None
        advance = stack.enter_context(progress("keys", n_rows))
        step = max(_ROWS_A_CHECKPOINT, _ROWS_A_WORKER * workers.count if workers else 0)

        def pieces() -> Iterator[pa.Table]:
            for whole in stream_table(table, layout):
                for start in range(0, max(len(whole), 1), step):
                    piece = whole.sliced(start, step)
                    with advance.standing_for(len(piece)):
                        found = _keys_of(piece, profile, signature, workers, checkpoints, counts)
                    yield stamped(_with_keys(piece, found), signature)

        # Written inside the checkpoint folder, so that a kill leaves nothing that the next run does not clear.
        staging = checkpoints / "output"
        shutil.rmtree(staging, ignore_errors=True)
        with writing(checkpoints):
            staging.mkdir(parents=True)
        write_pieces(pieces(), staging / Path(output).name)
    with atomic_path(output, [table]) as temporary:
        shutil.move(staging / Path(output).name, temporary)
    shutil.rmtree(checkpoints, ignore_errors=True)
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
    )


def _keys_of(
    piece: Table,
    profile: MetricProfile,
    signature: Signature,
    workers: Workers | None,
    folder: Path,
    counts: Counter[str],
) -> list[str | None]:
    """Each piece's keys are kept in a file named after its content, so a stale one can never be picked up."""
    texts = piece.structures().objects().tolist()
    checkpoint = folder / sha256(repr((str(signature), texts)).encode()).hexdigest()
    found = checkpoint.read_text(errors="replace").split("\n")[:-1] if checkpoint.exists() else []
    if len(found) == len(texts):
        counts["resumed"] += len(texts)
    else:
        known = lookup.keys(texts, profile, workers)
        found = [known[text] for text in texts]
        write_text(checkpoint, "".join(f"{each}\n" for each in found))
    counts["without"] += found.count("")
    return [each or None for each in found]


def _with_keys(piece: Table, found: list[str | None]) -> pa.Table:
    """Under the user's own column names. A `key` that was there is kept beside ours, as `key_original`."""
    names = list(piece.written_names)
    if "key" in piece:
        index = piece.data.column_names.index("key")
        while names[index].lower().strip() == "key" or names.count(names[index]) > 1:
            names[index] += "_original"
    return piece.data.rename_columns(names).append_column("key", pa.array(found, pa.string()))
