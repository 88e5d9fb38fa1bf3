"""The table of annotations: one row for each feature and rank."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from casmi_spec.annotation.evidence import EngineRows, best_scores
from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.annotation.measurements import ion_columns, measured
from casmi_spec.annotation.shortlist import Shortlist
from casmi_spec.annotation.structures import structure_columns
from casmi_spec.core.arrays import Array, Bools, Ints, run_starts
from casmi_spec.data.dataset import Dataset
from casmi_spec.io.arrow import Column, from_numpy, from_texts, null_where, take, to_ints
from casmi_spec.stages.levels import LevelRule, levels_of
from casmi_spec.stages.search import Search

_ORDER = (
    *("molecule_id", "rank", "name", "formula", "adduct", "precursor_mz", "retention_time_s"),
    *("mass_error_ppm", "level", "probability", "accepted", "known", "correct", "n_engines_first", "margin"),
    *("smiles", "inchikey", "database_ids", "structure_from", "other_stereoisomers"),
)
# Cytoscape matches rows to nodes by `shared name`, and would overwrite its nodes' `name` with ours.
_IN_CYTOSCAPE = {"molecule_id": "shared name", "name": "compound_name"}


def annotation_table(
    shortlist: Shortlist,
    dataset: Dataset,
    search: Search,
    levels: Sequence[LevelRule],
    answers: KnownAnswers | None,
    accepted: Bools | None,
) -> pa.Table:
    mz = measured(dataset, "precursor_mz")
    evidence = EngineRows.of(shortlist, dataset, search)
    of_candidates = structure_columns(evidence)
    of_candidates |= ion_columns(evidence, of_candidates["smiles"], shortlist.molecule, dataset, mz)
    of_candidates |= {
        "level": levels_of(levels, evidence.claims(shortlist, dataset, search), search),
        "probability": shortlist.probability,
        "margin": shortlist.margin.round(6),
        **_engine_columns(shortlist, dataset, search),
    }
    molecule, shown = _rows(shortlist.molecule, search.pool.ids)
    # A feature with no candidate still has a row of rank 1, so that filtering by rank keeps every feature.
    columns = {
        "molecule_id": from_texts(search.pool.ids[molecule].tolist()),
        "rank": _column(np.append(shortlist.rank, 1)[shown]),
        "precursor_mz": _column(mz[molecule]),
        "retention_time_s": _column(measured(dataset, "retention_time_s")[molecule]),
    }
    index = _column(shown, shown >= 0)
    columns |= {name: _column(values).take(index) for name, values in of_candidates.items()}
    if answers:
        known = answers.known[molecule]
        columns["known"] = _column(known)
        columns["correct"] = _column(np.append(answers.hit[shortlist.candidate], False)[shown], known)
    if accepted is not None:
        columns["accepted"] = _column(np.append(accepted, False)[shown])
    return pa.table({name: columns[name] for name in _ORDER if name in columns} | columns)


def cytoscape_table(annotations: pa.Table) -> pa.Table:
    top_hits = take(annotations, np.flatnonzero(to_ints(annotations["rank"]) == 1))
    top_hits = top_hits.drop_columns("rank")
    return top_hits.rename_columns([_IN_CYTOSCAPE.get(name, name) for name in top_hits.column_names])


def _engine_columns(shortlist: Shortlist, dataset: Dataset, search: Search) -> Mapping[str, Array]:
    size, candidate = search.pool.n_candidates, shortlist.candidate
    columns: dict[str, Array] = {"n_engines_first": np.zeros(len(candidate), dtype=np.int64)}
    for channel in search.channels:
        listing = dataset.listings[channel.name]
        columns["n_engines_first"] += shortlist.put_first_by(channel, search)
        columns[f"{channel.name}_rank"] = channel.dense(channel.rank, size, np.nan)[candidate]
        if not listing.rank_only:
            columns[f"{channel.name}_score"] = best_scores(channel, listing, size)[candidate]
    return columns


def _rows(molecule: Ints, ids: Array) -> tuple[Ints, Ints]:
    """For each row of the table, its feature and its index in the shortlist, or -1 for an empty row."""
    empty = np.setdiff1d(np.arange(len(ids)), molecule[run_starts(molecule)])
    shown = np.append(np.arange(len(molecule)), np.full(len(empty), -1))
    molecule = np.append(molecule, empty)
    # Feature 2 comes before feature 10.
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(30), name) for name in ids]
    place = np.argsort(sorted(range(len(ids)), key=padded.__getitem__))
    order = np.argsort(place[molecule], kind="stable")
    return molecule[order], shown[order]


def _column(values: Array, present: Bools | None = None) -> Column:
    """With null wherever it is not `present`, or by default for NaN and for empty text."""
    if values.dtype == object:
        return null_where(from_texts(values.tolist()), values == "")
    return null_where(from_numpy(values), np.isnan(values) if present is None else ~present)
