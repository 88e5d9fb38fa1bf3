"""`holdout masks`: the training tables and pools under which one holdout stands for each novelty class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field

from casmi_spec.chem import lookup
from casmi_spec.chem.mces import require_mces
from casmi_spec.chem.neighbours import NeighbourSearch
from casmi_spec.chem.release import sign
from casmi_spec.core.arrays import Array, Bools, marked
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.files import PathLike, bare_name, refuse_overwrite, writing
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.data.masks import OTHER_SPECTRA
from casmi_spec.holdout.rows import copy_rows
from casmi_spec.holdout.structures import Holdout, TableStructures, read_holdout, read_structures
from casmi_spec.holdout.twins import Side, twins_between
from casmi_spec.io.read import Source, expand, is_path
from casmi_spec.io.write import write_table


class MaskedTable(Record):
    path: str
    classes: list[int] = Field(description="The runs that use it in place of the original.")
    n_rows: int = Field(description="Rows written.")
    hidden_queries: int = 0
    hidden_twins: int = Field(default=0, description="Rows with a holdout molecule's key.")
    hidden_neighbours: int = Field(
        default=0, description="Other rows within the MCES distance, or timed out."
    )
    hidden_unreadable: int


class Masking(Result):
    n_molecules: int
    n_with_other_spectra: int = Field(description="Only these can stand for class 1.")
    n_in_pool: int | None = Field(description="Molecules that some pool held; null if none was given.")
    mces: float | None
    n_timed_out: int = Field(description="Pairs that the solver did not finish; their structures are hidden.")
    truth: str
    tables: list[MaskedTable]


@dataclass(frozen=True)
class _Matched:
    """A table against the holdout, with one value a row."""

    key: Array
    """Empty unless the row is a twin of a holdout molecule."""
    twin: Bools
    near: Bools
    unreadable: Bools
    n_timed_out: int

    def without_molecules(
        self, path: Path, classes: list[int], query: Bools | bool = False
    ) -> tuple[Bools, MaskedTable]:
        keep = ~(self.twin | self.near | self.unreadable | query)
        return keep, MaskedTable(
            path=str(path),
            classes=classes,
            n_rows=int(keep.sum()),
            hidden_queries=int((query & ~self.twin).sum()),
            hidden_twins=int(self.twin.sum()),
            hidden_neighbours=int(self.near.sum()),
            hidden_unreadable=int(self.unreadable.sum()),
        )


def masks(
    holdout: Source,
    train: Source,
    output: PathLike,
    *,
    pool: Source | Sequence[Source] | None = None,
    mces: float | None = None,
    external_queries: bool = False,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
    metric: str = DEFAULT_METRIC,
) -> Masking:
    """Write into the folder `output` the truth, and `train` and each pool as each class may see them.

    Class 1 loses the rows of `train` whose `spectrum_id` is in `holdout`; `external_queries` says that there need
    be none. Classes 2 and 3 lose every row with a holdout molecule's key, or less than `mces` from one.
    """
    profile = profile_named(metric)
    signature = sign(profile)
    if mces is not None:
        require_mces(mces, solver_seconds)
    pools = expand(pool)
    folder = Path(output)
    truth = folder / "holdout_truth.csv"
    train_paths = [folder / f"train_class{classes}{_extension(expand(train)[0])}" for classes in ("1", "23")]
    pool_paths = [
        folder
        / f"{bare_name(Path(source)) if is_path(source) else f'pool_{number}'}_class3{_extension(source)}"
        for number, source in enumerate(pools, 1)
    ]
    held = read_holdout(holdout)
    key = lookup.keys(held.texts, profile)
    held.require_readable(np.array([bool(key[text]) for text in held.texts]))
    with writing(folder):
        folder.mkdir(exist_ok=True)
    refuse_overwrite([truth, *train_paths, *pool_paths], [holdout, train, *pools])

    def twins_in(structures: TableStructures) -> Side:
        return twins_between(held.texts, structures.texts, profile)[1]

    def matched(structures: TableStructures, twins: Side) -> _Matched:
        return _matched(held, structures, twins, mces, solver_seconds, skip_unreadable)

    spectra = read_structures(train, "train", optional=("spectrum_id",))
    pooled = [read_structures(source, "pool") for source in pools]
    train_twins = twins_in(spectra)
    query = _query_rows(held, spectra, train_twins, external_queries)
    library = matched(spectra, train_twins)
    in_pools = [matched(structures, twins_in(structures)) for structures in pooled]
    visible = ~(query | library.unreadable)
    first = MaskedTable(
        path=str(train_paths[0]),
        classes=[1],
        n_rows=int(visible.sum()),
        hidden_queries=int(query.sum()),
        hidden_unreadable=int(library.unreadable.sum()),
    )
    plans = [(visible, first), library.without_molecules(train_paths[1], [2, 3], query)]
    plans += [own.without_molecules(path, [3]) for own, path in zip(in_pools, pool_paths, strict=True)]
    for source, (keep, table) in zip([train, train, *pools], plans, strict=True):
        copy_rows(source, keep, table.path)

    keys = [{key[text] for text in texts} for texts in held.answers.values()]
    left = Counter(library.key[library.twin & visible])
    others = [sum(left[each] for each in own) for own in keys]
    if lacking := others.count(0):
        log.warning(
            f"class 1 is measured without {counted(lacking, 'molecule')} with no spectrum but the queries"
        )
    answers = [",".join(texts) for texts in held.answers.values()]
    write_table({"molecule_id": list(held.answers), "smiles": answers, OTHER_SPECTRA: others}, truth)
    pool_keys = {each for own in in_pools for each in own.key[own.twin]}
    return Masking(
        signature=signature,
        n_molecules=len(keys),
        n_with_other_spectra=len(keys) - lacking,
        n_in_pool=sum(not own.isdisjoint(pool_keys) for own in keys) if pools else None,
        mces=mces,
        n_timed_out=sum(own.n_timed_out for own in (library, *in_pools)),
        truth=str(truth),
        tables=[table for _, table in plans],
    )


def _extension(source: Source) -> str:
    return Path(source).name.removeprefix(bare_name(Path(source))) if is_path(source) else ".parquet"


def _matched(
    held: Holdout, structures: TableStructures, side: Side, mces: float | None, seconds: float, skip: bool
) -> _Matched:
    texts, row = structures.texts, structures.of_row
    twin, readable = side.shared_key != "", side.readable
    search = None if mces is None else NeighbourSearch([*texts, *held.texts], mces, seconds)
    if search:
        readable = readable & search.readable[: len(texts)]
    structures.check_readable(readable, skip)
    found = (
        search.one_each(np.flatnonzero(readable & ~twin), len(texts) + np.arange(len(held.texts)))
        if search
        else {}
    )
    near = marked(np.array(list(found), dtype=np.int64), len(texts))
    timed_out = search.effort.timed_out if search else 0
    return _Matched(side.shared_key[row], twin[row], near[row], ~readable[row], timed_out)


def _query_rows(held: Holdout, train: TableStructures, side: Side, external: bool) -> Bools:
    """A query that stayed in the library would find itself, so each must be accounted for."""
    ours, theirs = held.structures.table, train.table
    twins = np.flatnonzero((side.shared_key != "")[train.of_row])
    remedy = (
        "use the tables that `holdout split` wrote, or pass --external-queries if the queries are not in it"
    )
    if "spectrum_id" not in ours or "spectrum_id" not in theirs:
        if len(twins) and not external:
            raise InputError(
                f"{(theirs if 'spectrum_id' in ours else ours).name}: has no column 'spectrum_id', so class 1 cannot "
                f"hide the query spectra in {theirs.name}; {remedy}"
            )
        return np.zeros(len(theirs), dtype=bool)
    queries = set(ours.filled_text("spectrum_id").distinct())
    # A query's own row may hold another form of it, such as a salt. Ids from elsewhere may coincide by chance.
    rows = twins if external else np.arange(len(theirs))
    ids = theirs.rows(rows).text("spectrum_id")
    if len(twins) and not external and (absent := sorted(queries.difference(ids.distinct()))):
        raise InputError(
            f"{theirs.name}: has no spectrum {examples(absent)} of the holdout's molecules; {remedy}"
        )
    is_query = np.array([each in queries for each in ids.distinct()], dtype=bool)
    return marked(rows[is_query[ids.codes]], len(theirs))
