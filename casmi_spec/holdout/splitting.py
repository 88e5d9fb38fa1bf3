"""`holdout split`: folds that share no structure, and a holdout drawn from one of them."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
from pydantic import Field
from scipy.sparse import csr_array, hstack

from casmi_spec.chem.mces import require_mces
from casmi_spec.chem.neighbours import NeighbourSearch, SearchEffort
from casmi_spec.chem.release import sign
from casmi_spec.chem.scaffold import NO_RING, scaffolds
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Ints, connected_groups, stable_hashes
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.errors import InputError, counted, log, suggestion
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.holdout.folds import chi_scaled, cross_counts, deal, imbalance, strata_of
from casmi_spec.holdout.profile import ProfileSource, load_profile
from casmi_spec.holdout.resemblance import Resemblance, choose_queries, columns_read
from casmi_spec.holdout.rows import copy_rows
from casmi_spec.holdout.structures import read_structures
from casmi_spec.holdout.twins import twins_within
from casmi_spec.io.arrow import from_numpy, from_texts, take
from casmi_spec.io.layout import normal_name
from casmi_spec.io.read import Source

By = Literal["key", "scaffold", "mces"]
MCES_DISTANCE = 10.0


class Fold(Record):
    fold: int
    n_rows: int
    n_molecules: int
    imbalance: dict[str, float] = Field(
        description="By stratified column: the share of rows that would have to change to match the whole."
    )


class Split(Result):
    by: By
    mces: float | None
    n_rows: int
    n_unreadable_rows: int = Field(description="Skipped on request, and in no output.")
    n_molecules: int = Field(description="Distinct keys.")
    n_groups: int = Field(description="A group is never divided between folds.")
    largest_group: int = Field(description="In molecules.")
    folds: list[Fold]
    holdout_fold: int
    n_holdout_molecules: int
    n_queries: int = Field(description="The holdout's rows.")
    resemblance: Resemblance | None
    effort: SearchEffort | None
    outputs: list[str]


def split(
    table: Source,
    output: PathLike,
    *,
    by: By = "key",
    mces: float | None = None,
    folds: int = defaults.FOLDS,
    stratify: Sequence[str] = (),
    fold: int = 1,
    profile: ProfileSource | None = None,
    holdout: PathLike | None = None,
    train: PathLike | None = None,
    seed: int = defaults.SEED,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
    metric: str = DEFAULT_METRIC,
) -> Split:
    """Write the table's rows, in order, plus `fold`.

    `holdout` gets the rows of fold `fold`, or those that `profile` picks from it, and `train` the other folds.
    """
    keyed_by = profile_named(metric)
    signature = sign(keyed_by, seed=seed)
    mces = _checked(by, mces, folds, fold, solver_seconds)
    wanted = None if profile is None else load_profile(profile)
    refuse_overwrite([output, holdout, train], [table, profile])
    optional = ["molecule_id", "spectrum_id", *(columns_read(wanted) if wanted else ())]
    # Two spellings of one column must be one name to the layout.
    name = {normal_name(column): column for column in reversed([*optional, *_listed(stratify)])}
    stratified = list(dict.fromkeys(name[normal_name(column)] for column in _listed(stratify)))
    structures = read_structures(table, "table", stratified, list(name.values()))
    data, texts = structures.table, structures.texts
    if structural := [column for column in stratified if column == "smiles" or column not in data]:
        raise InputError(f"{data.name}: column {structural[0]!r} holds the structures; stratify by another")
    strata = {column: strata_of(data, column) for column in stratified}

    twin = twins_within(texts, keyed_by)
    n_unreadable = structures.check_readable(twin >= 0, skip_unreadable)
    group, effort = _groups(texts, twin, by, mces, solver_seconds)
    usable = twin[structures.of_row] >= 0
    text_of_row = structures.of_row[usable]
    molecules = np.unique(twin[twin >= 0])
    leaders, sizes = np.unique(group[molecules], return_counts=True)
    if len(leaders) < folds:
        raise InputError(
            f"{data.name}: by {by} it has {counted(len(leaders), 'group')}, too few for {folds} folds; "
            "ask for fewer folds, or split by something finer"
        )
    if sizes.max() > 1.5 * max(len(molecules) / folds, 1):
        log.warning(f"one group holds {sizes.max():,} of {len(molecules):,} molecules, so folds are uneven")
    lot = stable_hashes(texts, seed)
    group_of_row = np.searchsorted(leaders, group[text_of_row])
    counts = [csr_array(sizes[:, None].astype(float))]
    counts += [cross_counts(group_of_row, own[usable], len(leaders)) for own in strata.values()]
    shares = csr_array(hstack([chi_scaled(own) for own in counts]))
    fold_of_group = deal(shares, np.lexsort((lot[leaders], -shares.sum(axis=1))), folds)
    fold_of_row = np.zeros(len(data), dtype=np.int32)
    fold_of_row[usable] = fold_of_group[group_of_row]

    query, resemblance = fold_of_row == fold, None
    molecule_of_row = twin[structures.of_row]
    if wanted:
        rows = np.flatnonzero(query)
        shuffled = np.unique(
            stable_hashes(texts, f"{seed} queries")[molecule_of_row[rows]], return_inverse=True
        )[1]
        query[rows], resemblance = choose_queries(data.rows(rows), shuffled, wanted, seed)

    added = {"fold": from_numpy(fold_of_row)}
    if "spectrum_id" not in data:
        added["spectrum_id"] = from_numpy(np.arange(1, len(data) + 1)).cast(pa.string())
    ids = {} if "molecule_id" in data else {"molecule_id": take(_ids(texts), np.maximum(molecule_of_row, 0))}
    written = [
        (output, usable, added),
        (holdout, query, added | ids),
        (train, usable & (fold_of_row != fold), added),
    ]
    for path, keep, columns in written:
        if path is not None:
            copy_rows(table, keep, path, columns)
    gaps = {column: imbalance(fold_of_row[usable], own[usable], folds) for column, own in strata.items()}
    return Split(
        signature=signature,
        by=by,
        mces=mces,
        n_rows=len(data),
        n_unreadable_rows=n_unreadable,
        n_molecules=len(molecules),
        n_groups=len(leaders),
        largest_group=int(sizes.max()),
        folds=[
            Fold(
                fold=number,
                n_rows=int((fold_of_row == number).sum()),
                n_molecules=int(sizes[fold_of_group == number].sum()),
                imbalance={column: own[number - 1] for column, own in gaps.items()},
            )
            for number in range(1, folds + 1)
        ],
        holdout_fold=fold,
        n_holdout_molecules=len(np.unique(molecule_of_row[query])),
        n_queries=int(query.sum()),
        resemblance=resemblance,
        effort=effort,
        outputs=[str(path) for path, *_ in written if path is not None],
    )


def _listed(columns: Sequence[str]) -> Sequence[str]:
    return [columns] if isinstance(columns, str) else columns


def _checked(by: str, mces: float | None, folds: int, fold: int, seconds: float) -> float | None:
    """The MCES distance to use, once the call is known to make sense."""
    if by not in get_args(By):
        raise InputError(f"a split cannot be by {by!r}; {suggestion(by, get_args(By))}")
    if folds < 2 or not 1 <= fold <= folds:
        raise InputError(
            f"fold {fold} of {folds} was asked for; give 2 or more folds, and one of them, from 1"
        )
    if by != "mces":
        if mces is not None:
            raise InputError(
                f"a split by {by} uses no MCES distance; add --disjoint-by mces, or leave out --mces"
            )
        return None
    distance = MCES_DISTANCE if mces is None else mces
    require_mces(distance, seconds)
    return distance


def _groups(
    texts: list[str], twin: Ints, by: By, mces: float | None, seconds: float
) -> tuple[Ints, SearchEffort | None]:
    """For each readable text, the first text of its group. Twins are in one group, whatever their scaffolds."""
    members = np.flatnonzero(twin >= 0)
    if mces is not None:
        search = NeighbourSearch(texts, mces, seconds)
        return search.single_linkage(members, twin), search.effort
    if by == "key":
        return twin, None
    scaffold = scaffolds(texts)
    first: dict[str, int] = {}
    links = [(index, int(twin[index])) for index in members.tolist()]
    links += [
        (index, first.setdefault(scaffold[texts[index]], index))
        for index in members.tolist()
        if scaffold[texts[index]] != NO_RING
    ]
    return connected_groups(len(texts), links), None


def _ids(texts: list[str]) -> pa.Array:
    return from_texts([f"m_{number:016x}" for number in stable_hashes(texts, "id").tolist()])
