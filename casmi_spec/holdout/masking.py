"""`holdout masks`: the libraries and tables of structures under which one holdout stands for each novelty class."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.compute.values import remembering
from casmi_spec.core.arrays import Bools
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.files import PathLike, bare_name, refuse_overwrite, writing
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.data.masks import OTHER_SPECTRA
from casmi_spec.data.spectra_files import is_spectra_file
from casmi_spec.holdout.hiding import Hidden, plan_masks
from casmi_spec.holdout.rows import KeptRows
from casmi_spec.holdout.structures import read_structures
from casmi_spec.io.arrow import to_ints
from casmi_spec.io.layout import distinct_names
from casmi_spec.io.source import Source, expand, is_path
from casmi_spec.io.write import is_writable, write_table


class MaskedTable(Record):
    """One table as some of the classes may see it."""

    name: str = Field(description="What `to_frame` calls it.")
    path: str | None
    classes: list[int] = Field(description="The runs that use it in place of the original.")
    n_rows: int = Field(description="Rows that were kept.")
    hidden_queries: int = Field(default=0, description="Rows with a query's id or a copy of its peaks.")
    hidden_twins: int = Field(default=0, description="Rows that hold a twin of a holdout molecule.")
    hidden_neighbours: int = Field(
        default=0, description="Other rows within the MCES distance, or timed out."
    )
    hidden_unreadable: int


class Masking(Result):
    """What `masks` hid. Its tables are `truth` and each masked table, by its name."""

    n_molecules: int
    n_with_other_spectra: int = Field(description="Only these molecules can stand for class 1.")
    n_in_pool: int | None = Field(
        description="Molecules that some table of structures held; null without one."
    )
    mces: float | None
    n_timed_out: int = Field(description="Pairs that the solver did not finish; their structures are hidden.")
    truth: str | None
    tables: list[MaskedTable]


@remembering()
def masks(
    holdout: Source,
    train: Source,
    output: PathLike | None = None,
    *,
    pool: Source | Sequence[Source] | None = None,
    mces: float | None = None,
    external_queries: bool = False,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
    metric: MetricSource = DEFAULT_METRIC,
) -> Masking:
    """Make the truth, and the library and tables of structures as each novelty class may see them.

    Class 1 loses the query spectra. Class 2 loses every spectrum of the holdout's molecules and their twins, and
    class 3 also loses their structures.

    Args:
        holdout: The queries, with `smiles`, and with `spectrum_id` or peaks by which to find them in `train`.
        train: The whole spectral library, queries included, as a table or an MGF or MSP file.
        output: The folder to write to. Without one, take the tables from the result with `to_frame`.
        pool: The tables of structures from which your engines draw their candidates.
        mces: Classes 2 and 3 also lose everything that is less than this MCES distance from a holdout molecule.
        external_queries: The queries were measured elsewhere, so the library need not hold them.
        skip_unreadable: Hide the rows whose structure cannot be read, instead of stopping at them.
        solver_seconds: A pair that takes the MCES solver longer than this counts as near.
        metric: The metric profile whose key decides which structures are the same.
    """
    profile = profile_named(metric)
    signature, databases = sign(profile), expand(pool)
    stems = [bare_name(Path(each)) if is_path(each) else f"pool_{at}" for at, each in enumerate(databases, 1)]
    names = distinct_names(["train_class1", "train_class23", *(f"{stem}_class3" for stem in stems)])
    sources = [train, train, *databases]
    truth, *paths = _paths(output, names, sources, holdout)
    listed = [read_structures(source, "pool") for source in databases]
    plan = plan_masks(
        holdout,
        train,
        profile=profile,
        mces=mces,
        external_queries=external_queries,
        skip_unreadable=skip_unreadable,
        solver_seconds=solver_seconds,
    )
    hidden = [
        plan.hider.hidden(own.texts, partial(own.check_readable, skip=skip_unreadable)).by_row(own)
        for own in listed
    ]
    kept = [plan.visible_class1, plan.visible_class23, *(~own.any for own in hidden)]
    counts = [
        {"hidden_queries": int(plan.query.sum()), "hidden_unreadable": int(plan.library.unreadable.sum())},
        _counts(plan.library) | {"hidden_queries": int((plan.query & ~plan.library.any).sum())},
        *map(_counts, hidden),
    ]
    classes = [[1], [2, 3], *([3] for _ in hidden)]
    copies = [KeptRows(source, keep, profile) for source, keep in zip(sources, kept, strict=True)]
    if truth is not None:
        for copy, path in zip(copies, paths, strict=True):
            copy.write(str(path))
        write_table(plan.truth, truth)
    in_database: list[Bools] = [np.diff(plan.hider.twins(own.texts)[0].indptr) > 0 for own in listed]
    return Masking(
        signature=signature,
        n_molecules=len(plan.truth),
        n_with_other_spectra=int(np.count_nonzero(to_ints(plan.truth[OTHER_SPECTRA]))),
        n_in_pool=int(np.any(in_database, axis=0).sum()) if listed else None,
        mces=mces,
        n_timed_out=sum(own.n_timed_out for own in (plan.library, *hidden)),
        truth=truth,
        tables=[
            MaskedTable(name=name, path=path, classes=seen_by, n_rows=int(keep.sum()), **own)
            for name, path, seen_by, keep, own in zip(names, paths, classes, kept, counts, strict=True)
        ],
    ).carrying(
        truth=plan.truth,
        **{name: copy.table for name, copy in zip(names, copies, strict=True)},
    )


def _paths(
    output: PathLike | None, names: list[str], sources: list[Source], holdout: Source
) -> list[str | None]:
    """Of the truth, and then of each table, which keeps its source's format if that can be written."""
    if output is None:
        return [None] * (len(names) + 1)
    folder = Path(output)
    paths = [folder / "holdout_truth.csv"]
    paths += [folder / (name + _extension(source)) for name, source in zip(names, sources, strict=True)]
    with writing(folder):
        folder.mkdir(exist_ok=True)
    refuse_overwrite(paths, [holdout, *sources])
    return [str(path) for path in paths]


def _extension(source: Source) -> str:
    files = expand(source)
    if (
        files
        and is_path(first := files[0])
        and (is_writable(first) or (is_spectra_file(first) and len(files) == 1))
    ):
        return Path(first).name.removeprefix(bare_name(Path(first)))
    return ".parquet"


def _counts(hidden: Hidden) -> dict[str, int]:
    return {
        "hidden_twins": int(hidden.twin.sum()),
        "hidden_neighbours": int(hidden.near.sum()),
        "hidden_unreadable": int(hidden.unreadable.sum()),
    }
