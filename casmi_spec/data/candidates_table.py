"""Reading one candidates table: long, wide, or a submission."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from casmi_spec.core import limits
from casmi_spec.core.arrays import Floats, group_any, positions
from casmi_spec.core.errors import InputError, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.channel_columns import ChosenColumns, choose_columns, remedy_for
from casmi_spec.data.columns import (
    DESCRIPTIVE_NUMBERS,
    PRIOR_PREFIX,
    TEXT_COLUMNS,
    is_prior,
    prior_name,
    read_column,
)
from casmi_spec.data.declarations import DECLARATION_COLUMNS, read_declarations
from casmi_spec.data.identity import pairs
from casmi_spec.data.molecules import MOLECULE_COLUMNS
from casmi_spec.data.names import channel_of, named_among
from casmi_spec.data.rows import Candidates, join_candidates
from casmi_spec.data.stamp import has_trusted_keys
from casmi_spec.data.submission import split_guesses
from casmi_spec.data.unnamed_engines import ScoredRows, require_one_engine
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.layout import Layout, is_index_name
from casmi_spec.io.nulls import NULL_WORDS
from casmi_spec.io.read import read_table, within_memory
from casmi_spec.io.source import OneSource
from casmi_spec.io.table import Table

_OURS = ("molecule_id", "smiles", "score", "rank", "channel", "spectrum_id", "key", *DECLARATION_COLUMNS)
_LAYOUT = Layout(
    _OURS[:2],
    (*_OURS[2:], *TEXT_COLUMNS, *DESCRIPTIVE_NUMBERS),
    remedy="rename or add it, or convert an engine's own output with `casmi-spec import`",
)
# These have a meaning of their own, so none of them is a score or a channel under another name.
_MEANINGFUL = (*MOLECULE_COLUMNS, *DESCRIPTIVE_NUMBERS, "formula", "adduct", "database_ids")


def read_candidates_table(source: OneSource, channel: str, profile: MetricProfile) -> Candidates:
    """`channel` is the name that the rows get if they carry none."""
    table = read_table(source, _LAYOUT, channel)
    further = [name for name in table.data.column_names if name not in _OURS and not is_index_name(name)]
    chosen = choose_columns(table, further)
    table = _one_row_for_each_structure(table, chosen)
    with within_memory(table.name):
        rows = _columns_of(table, chosen, further, channel, profile)
    for note in rows.notes:
        log.warning(note)
    if "rank" in table:
        rows = _with_ranks_where_unscored(rows, table)
    if chosen.channel is None and (unexplained := _unexplained(rows)):
        scored = ScoredRows(rows.molecule, rows.queries(), rows.smiles, rows.score, bool(rows.rank_only))
        require_one_engine(table.name, {name: rows.features[name] for name in unexplained}, scored)
    if chosen.is_wide:
        return _from_wide(rows, table, chosen.scores)
    return rows if chosen.scores or "rank" in table else _from_submission(rows, table)


def _one_row_for_each_structure(table: Table, chosen: ChosenColumns) -> Table:
    """A list of structures goes with a list of scores, or else it is a submission's list of guesses."""
    ordering = [*chosen.scores, "rank"] if "rank" in table else chosen.scores
    if not table.holds_lists("smiles") or not ordering:
        return table.with_lists_joined("smiles", ";")
    exploded = table.exploded("smiles")
    for column in ordering:
        if not table.holds_lists(column) or exploded.holds_lists(column):
            raise InputError(
                f"{table.name}: 'smiles' holds lists, so {column!r} must hold lists of the same lengths; give it "
                "one value for each structure, or delete it to read the lists in their order"
            )
    return exploded


def _columns_of(
    table: Table, chosen: ChosenColumns, further: list[str], channel: str, profile: MetricProfile
) -> Candidates:
    has_score = chosen.scores and not chosen.is_wide
    # Arrow releases the GIL, so the other columns are coded while the structures are.
    with ThreadPoolExecutor() as threads:
        molecule = threads.submit(table.filled_text, "molecule_id")
        channels = threads.submit(table.filled_text, chosen.channel) if chosen.channel else None
        score = threads.submit(_scores, table, chosen.scores[0]) if has_score else None
        is_keyed = threads.submit(has_trusted_keys, table, profile)
        smiles = table.text("smiles")
    named = channels.result() if channels else Coded.constant(channel, len(table))
    return Candidates(
        name=table.name,
        molecule=molecule.result(),
        smiles=smiles,
        channel=named,
        score=score.result() if score else np.full(len(table), np.nan),
        spectrum=table.text("spectrum_id") if "spectrum_id" in table else None,
        key=table.text("key") if is_keyed.result() else None,
        features={
            prior_name(name) if is_prior(name) else name: read_column(table, name)
            for name in further
            if name not in (chosen.channel, *chosen.scores)
        },
        declarations=read_declarations(table, named),
        notes=tuple(f"{table.name}: {note}" for note in chosen.notes()),
    )


def _scores(table: Table, column: str) -> Floats:
    scores = table.numbers(column)
    if len(huge := np.flatnonzero(np.isfinite(scores) & (np.abs(scores) > limits.SCORE))):
        raise InputError(
            f"{table.where(int(huge[0]))}: {column} is {scores[huge[0]]:g}, past the limit of {limits.SCORE:g}; "
            'take logarithms, or leave the cell empty if the number stands for "no score"'
        )
    return scores


def _unexplained(rows: Candidates) -> list[str]:
    known = named_among(rows.features, _MEANINGFUL)
    return [name for name in rows.features if name not in known and not name.startswith(PRIOR_PREFIX)]


def _with_ranks_where_unscored(rows: Candidates, table: Table) -> Candidates:
    scored = group_any(rows.channel.codes, np.isfinite(rows.score), len(rows.channel.values))
    if scored.all():
        return rows
    return replace(
        rows,
        score=np.where(scored[rows.channel.codes], rows.score, -_scores(table, "rank")),
        rank_only=frozenset(np.array(rows.channel.distinct())[~scored].tolist()),
    )


def _from_wide(rows: Candidates, table: Table, columns: list[str]) -> Candidates:
    parts = []
    for column in columns:
        name, score = channel_of(column), _scores(table, column)
        channel = Coded.constant(name, len(score))
        own = replace(rows, channel=channel, score=score, declarations=read_declarations(table, channel))
        parts.append(own.rows(~np.isnan(score)))
    return replace(join_candidates(parts, rows.name), notes=rows.notes)


def _from_submission(rows: Candidates, table: Table) -> Candidates:
    numeric = [name for name in _unexplained(rows) if not isinstance(rows.features[name], Coded)]
    if len(np.unique(pairs(rows.queries(), rows.channel.codes))) < len(table):
        raise InputError(
            f"{table.name}: has several rows for a molecule but no 'score' or 'rank' column among "
            f"{examples(table.written_names, 12)}, and row order is never read as a ranking; "
            f"{remedy_for('score', table)}"
        )
    if numeric and not any(";" in cell for cell in rows.smiles.distinct()):
        raise InputError(
            f"{table.name}: has no 'score' or 'rank' column, but the numbers in {examples(numeric, 9)} may be "
            f"scores; {remedy_for('score', table)}, or delete them if they are not"
        )
    lists = [[] if cell in NULL_WORDS else split_guesses(cell) for cell in rows.smiles.objects()]
    row = np.repeat(np.arange(len(lists)), [len(guesses) for guesses in lists])
    return replace(
        rows.rows(row),
        smiles=Coded.of(from_texts([guess for guesses in lists for guess in guesses])),
        score=-positions(row).astype(float),
        key=None,
        rank_only=frozenset(rows.channel.distinct()),
    )
