"""`holdout split`: folds that share no structure, and a holdout drawn from one of them."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pyarrow as pa
from pydantic import Field

from casmi_spec.chem.mces import require_mces
from casmi_spec.chem.neighbours import SearchEffort
from casmi_spec.chem.release import sign
from casmi_spec.chem.twins import twins_within
from casmi_spec.compute.values import remembering
from casmi_spec.core import defaults
from casmi_spec.core.arrays import stable_hashes
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.errors import InputError, counted, log, suggestion
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.data.identity import pairs
from casmi_spec.data.spectra_files import is_spectra_file
from casmi_spec.holdout.folds import folds_of_groups, imbalance, strata_of
from casmi_spec.holdout.grouping import By, groups_of
from casmi_spec.holdout.keeping import COLUMNS_READ, FoldSpectra
from casmi_spec.holdout.profile import ProfileSource, load_profile
from casmi_spec.holdout.resemblance import Resemblance, choose_queries, columns_read
from casmi_spec.holdout.rows import KeptRows, require_copyable
from casmi_spec.holdout.structures import read_structures
from casmi_spec.io.arrow import from_numpy, from_texts, take
from casmi_spec.io.layout import normal_name
from casmi_spec.io.source import Source, expand

MCES_DISTANCE = 10.0


class Fold(Record):
    fold: int
    n_rows: int
    n_molecules: int
    imbalance: dict[str, float] = Field(
        description="By stratified column: the share of rows that would have to change to match the whole."
    )


class Split(Result):
    """What `split` did. Its tables are `folds`, `holdout` and `train`."""

    by: By
    mces: float | None
    n_rows: int
    n_unreadable_rows: int = Field(description="Skipped on request, and in no output.")
    n_molecules: int = Field(description="Distinct compounds; twins count once.")
    n_groups: int = Field(description="A group is never divided between folds.")
    largest_group: int = Field(description="In molecules.")
    folds: list[Fold]
    holdout_fold: int
    n_holdout_molecules: int
    n_queries: int = Field(description="The holdout's rows.")
    n_with_other_spectra: int = Field(description="Holdout molecules that keep a spectrum for class 1.")
    resemblance: Resemblance | None
    effort: SearchEffort | None
    outputs: list[str]


@remembering()
def split(
    table: Source,
    output: PathLike | None = None,
    *,
    by: By = "key",
    mces: float | None = None,
    folds: int = defaults.FOLDS,
    stratify: Sequence[str] = (),
    fold: int = 1,
    profile: ProfileSource | None = None,
    holdout: PathLike | None = None,
    train: PathLike | None = None,
    all_queries: bool = False,
    seed: int = defaults.SEED,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
    metric: MetricSource = DEFAULT_METRIC,
) -> Split:
    """Deal a table's rows into folds that share no structure, and draw a holdout from one fold.

    Args:
        table: Structures or spectra, as a table or an MGF or MSP file.
        output: Where to write every row, in order, with its `fold`.
        by: What folds must not share: twins ("key"), also a "scaffold", or also near neighbours ("mces").
        mces: With `by="mces"`, the least distance between folds; 10 by default.
        folds: The number of folds.
        stratify: Columns whose values should be spread evenly over the folds.
        fold: The fold to hold out, from 1.
        profile: A holdout profile, which describes the test that the holdout should resemble.
        holdout: Where to write the queries, which are rows of the held-out fold.
        train: Where to write the rows of the other folds.
        all_queries: Make every spectrum of a held-out molecule a query, keeping none back for class 1.
        seed: Decides the folds and the queries.
        skip_unreadable: Leave out the rows whose structure cannot be read, instead of stopping at them.
        solver_seconds: A pair that takes the MCES solver longer than this counts as near.
        metric: The metric profile whose key decides which structures are the same.
    """
    keyed_by = profile_named(metric)
    signature = sign(keyed_by, seed=seed)
    mces = _checked(by, mces, folds, fold, solver_seconds)
    wanted = None if profile is None else load_profile(profile)
    refuse_overwrite([output, holdout, train], [table, profile])
    require_copyable(table, output, holdout, train)
    optional = ["molecule_id", "spectrum_id", *COLUMNS_READ, *(columns_read(wanted) if wanted else ())]
    # Two spellings of one column must be one name to the layout.
    name = {normal_name(column): column for column in reversed([*optional, *_listed(stratify)])}
    stratified = list(dict.fromkeys(name[normal_name(column)] for column in _listed(stratify)))
    structures = read_structures(table, "table", stratified, list(name.values()))
    data, texts = structures.table, structures.texts
    if structural := [column for column in stratified if column == "smiles" or column not in data]:
        raise InputError(f"{data.name}: column {structural[0]!r} holds the structures; stratify by another")
    strata = {column: strata_of(data, column) for column in stratified}

    twin, linked = twins_within(texts, keyed_by)
    n_unreadable = structures.check_readable(twin >= 0, skip_unreadable)
    group, effort = groups_of(texts, linked, by, mces, solver_seconds)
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
    group_of_row, lot = np.searchsorted(leaders, group[text_of_row]), stable_hashes(texts, seed)[leaders]
    fold_of_group = folds_of_groups(sizes, lot, group_of_row, (own[usable] for own in strata.values()), folds)
    fold_of_row = np.zeros(len(data), dtype=np.int32)
    fold_of_row[usable] = fold_of_group[group_of_row]

    # A spectra file's ids are those of single spectra.
    has_ids = "molecule_id" in data and not any(map(is_spectra_file, expand(table)))
    query, molecule_of_row = fold_of_row == fold, twin[structures.of_row]
    rows = np.flatnonzero(query)
    lots = stable_hashes(texts, f"{seed} queries")
    _, shuffled = np.unique(lots[molecule_of_row[rows]], return_inverse=True)
    if has_ids and not wanted:
        # Each of the user's ids keeps a query, even where several have one structure.
        own_id = data.text("molecule_id").sorted().codes[rows]
        _, shuffled = np.unique(pairs(shuffled, own_id), return_inverse=True)
    spectra, resemblance = FoldSpectra.of(table, data, query, shuffled, seed), None
    if wanted:
        query[rows], resemblance = choose_queries(spectra, wanted, all_queries)
    elif not all_queries:
        query[rows] = spectra.some_of_each(seed)
    spare = ~np.isin(spectra.spectrum, spectra.spectrum[query[rows]])

    added = {"fold": from_numpy(fold_of_row)}
    if "spectrum_id" not in data:
        added["spectrum_id"] = from_numpy(np.arange(1, len(data) + 1)).cast(pa.string())
    ids = {} if has_ids else {"molecule_id": take(_ids(texts), np.maximum(molecule_of_row, 0))}
    written = {
        "folds": (output, KeptRows(table, usable, keyed_by, added)),
        "holdout": (holdout, KeptRows(table, query, keyed_by, added | ids)),
        "train": (train, KeptRows(table, usable & (fold_of_row != fold), keyed_by, added)),
    }
    for path, kept in written.values():
        if path is not None:
            kept.write(path)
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
        n_with_other_spectra=len(np.intersect1d(molecule_of_row[query], molecule_of_row[rows[spare]])),
        resemblance=resemblance,
        effort=effort,
        outputs=[str(path) for path, _ in written.values() if path is not None],
    ).carrying(**{name: kept.table for name, (_, kept) in written.items()})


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


def _ids(texts: list[str]) -> pa.Array:
    return from_texts([f"m_{number:016x}" for number in stable_hashes(texts, "id").tolist()])
