"""Engines' output as it was read: integer-coded columns, before structures are told apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from casmi_spec.core import limits
from casmi_spec.core.arrays import Array, Bools, Floats, Ints, group_any, positions
from casmi_spec.core.errors import InputError, examples, log
from casmi_spec.core.files import bare_name
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.columns import (
    DESCRIPTIVE_NUMBERS,
    TEXT_COLUMNS,
    RowValues,
    as_array,
    joined_column,
    read_column,
    rows_of,
)
from casmi_spec.data.declarations import (
    DECLARATION_COLUMNS,
    Declaration,
    joined_declarations,
    read_declarations,
)
from casmi_spec.data.molecules import MOLECULE_COLUMNS
from casmi_spec.data.stamp import has_trusted_keys
from casmi_spec.data.submission import split_guesses
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.layout import Layout, is_index_name, normal_name
from casmi_spec.io.nulls import NULL_WORDS
from casmi_spec.io.read import Source, expand, is_path, read_table, within_memory
from casmi_spec.io.table import Table, as_smiles

CandidateSources = Source | Sequence[Source] | Mapping[str, Source]
"""One source, several, a glob, or a mapping from channel name to source."""

_OURS = ("molecule_id", "smiles", "score", "rank", "channel", "spectrum_id", "key", *DECLARATION_COLUMNS)
_LAYOUT = Layout(_OURS[:2], (*_OURS[2:], *TEXT_COLUMNS, *DESCRIPTIVE_NUMBERS))
_NO_SCORES = frozenset(map(normal_name, MOLECULE_COLUMNS))
_SCORE_AFFIX = re.compile(r"^score[\s_.-]+|[\s_.-]+score$", re.IGNORECASE)


@dataclass(frozen=True)
class Candidates:
    name: str
    molecule: Coded
    smiles: Coded
    channel: Coded
    score: Floats
    """Minus the rank for a channel that gives only ranks. Not finite where the engine gave no score."""
    spectrum: Coded | None
    key: Coded | None
    """Only if every row has a trusted one."""
    features: dict[str, RowValues]
    """Every further column: priors, descriptions and the user's own."""
    rank_only: frozenset[str] = frozenset()
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    """By channel name; a channel that declares nothing may be absent."""

    def column(self, name: str, index: Ints) -> Array | None:
        """A further column at the given rows, as floats or Python strings; None if no table had it."""
        return as_array(rows_of(self.features[name], index)) if name in self.features else None

    def rows(self, index: Ints | Bools) -> "Candidates":
        return replace(
            self,
            molecule=self.molecule.rows(index),
            smiles=self.smiles.rows(index),
            channel=self.channel.rows(index),
            score=self.score[index],
            spectrum=self.spectrum and self.spectrum.rows(index),
            key=self.key and self.key.rows(index),
            features={name: rows_of(values, index) for name, values in self.features.items()},
        )


def read_candidates(sources: CandidateSources, profile: MetricProfile) -> Candidates:
    parts = [_read_one(source, channel, profile) for channel, source in _named(sources)]
    if not parts:
        raise InputError("no candidates were given; name at least one table")
    candidates = join_candidates(
        parts, examples(part.name for part in parts) if len(parts) > 1 else parts[0].name
    )
    if not len(candidates.score):
        raise InputError(f"{candidates.name}: has a header but no rows; check that it was written whole")
    if len(candidates.channel.values) > limits.CHANNELS:
        raise InputError(
            f"{candidates.name}: there are {len(candidates.channel.values):,} channels, over the limit of "
            f"{limits.CHANNELS}; if these are one engine's files, join them with `casmi-spec import`"
        )
    return candidates


def sources_of(sources: CandidateSources | None) -> list[Source]:
    return [source for _, source in _named(sources)]


def _named(sources: CandidateSources | None) -> list[tuple[str, Source]]:
    """Each source with the channel name that its rows get if they carry none."""
    if isinstance(sources, Mapping) and "molecule_id" not in sources:
        return [(name, source) for name, several in sources.items() for source in expand(several)]
    listed = expand(sources)
    names = [bare_name(Path(source)) if is_path(source) else "candidates" for source in listed]
    uses = Counter(names)
    # sirius/results.csv and metfrag/results.csv are two channels.
    for index, source in enumerate(listed):
        if uses[names[index]] > 1:
            names[index] = (
                Path(source).resolve().parent.name if is_path(source) else f"candidates_{index + 1}"
            )
    if len(set(names)) < len(names):
        names = [str(source) if is_path(source) else name for name, source in zip(names, listed, strict=True)]
    return list(zip(names, listed, strict=True))


def _read_one(source: Source, channel: str, profile: MetricProfile) -> Candidates:
    table = read_table(source, _LAYOUT, channel)
    with within_memory(table.name):
        rows = _columns_of(table, channel, profile)
    if "rank" in table:
        return _with_ranks_where_unscored(rows, table)
    if "score" in table:
        return rows
    if any(";" in cell for cell in rows.smiles.distinct()) or not (engines := _engine_columns(rows)):
        return _from_submission(rows, table)
    return _from_wide(rows, engines)


def _columns_of(table: Table, channel: str, profile: MetricProfile) -> Candidates:
    # Arrow releases the GIL, so the other columns are coded while the structures are.
    with ThreadPoolExecutor() as threads:
        molecule = threads.submit(table.filled_text, "molecule_id")
        channels = threads.submit(table.filled_text, "channel") if "channel" in table else None
        score = threads.submit(table.numbers, "score") if "score" in table else None
        smiles = table.text("smiles")
    named = channels.result() if channels else Coded.constant(channel, len(table))
    return Candidates(
        name=table.name,
        molecule=molecule.result(),
        smiles=as_smiles(smiles),
        channel=named,
        score=score.result() if score else np.full(len(table), np.nan),
        spectrum=table.text("spectrum_id") if "spectrum_id" in table else None,
        key=table.text("key") if has_trusted_keys(table, profile) else None,
        features={
            name: read_column(table, name)
            for name in table.data.column_names
            if name not in _OURS and not is_index_name(name)
        },
        declarations=read_declarations(table, named),
    )


def _with_ranks_where_unscored(rows: Candidates, table: Table) -> Candidates:
    scored = group_any(rows.channel.codes, np.isfinite(rows.score), len(rows.channel.values))
    if scored.all():
        return rows
    return replace(
        rows,
        score=np.where(scored[rows.channel.codes], rows.score, -table.numbers("rank")),
        rank_only=frozenset(np.array(rows.channel.distinct())[~scored].tolist()),
    )


def _engine_columns(rows: Candidates) -> dict[str, str]:
    """Channel name by column: those named like `sirius_score`, or else every column of numbers."""
    numeric = [
        name
        for name, values in rows.features.items()
        if not isinstance(values, Coded) and normal_name(name) not in _NO_SCORES and not _numbers_rows(values)
    ]
    marked = [name for name in rows.features if _SCORE_AFFIX.search(name)]
    return {name: _SCORE_AFFIX.sub("", name) for name in marked or numeric}


def _numbers_rows(values: Floats) -> bool:
    """Row numbers under any name: read as scores, they would rank by row order."""
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _from_wide(rows: Candidates, engines: Mapping[str, str]) -> Candidates:
    log.warning(f"{rows.name}: has no score column, so {examples(engines, 12)} are read as one channel each")
    features = {name: values for name, values in rows.features.items() if name not in engines}
    parts = []
    for column, channel in engines.items():
        score = rows.features[column]
        if isinstance(score, Coded):
            raise InputError(f"{rows.name}: column {column!r} holds text; leave a cell empty for no score")
        scored = replace(rows, channel=Coded.constant(channel, len(score)), score=score, features=features)
        parts.append(scored.rows(~np.isnan(score)))
    return join_candidates(parts, rows.name)


def _from_submission(rows: Candidates, table: Table) -> Candidates:
    if len(rows.molecule.values) < len(table):
        raise InputError(
            f"{table.name}: has several rows a molecule but no 'score' or 'rank' column among "
            f"{examples(table.written_names, 12)}; add or rename one (row order is never read as a ranking)"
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


def join_candidates(parts: Sequence[Candidates], name: str) -> Candidates:
    if len(parts) == 1:
        return parts[0]
    spectra = [part.spectrum or Coded.constant("", len(part.score)) for part in parts]
    keys = [part.key for part in parts if part.key]
    rank_only = frozenset().union(*(part.rank_only for part in parts))
    for part in parts:
        if mixed := rank_only.intersection(part.channel.distinct()) - part.rank_only:
            raise InputError(
                f"{part.name}: channel {examples(mixed)} has scores here but only ranks elsewhere"
            )
    return Candidates(
        name=name,
        molecule=Coded.joined([part.molecule for part in parts]),
        smiles=Coded.joined([part.smiles for part in parts]),
        channel=Coded.joined([part.channel for part in parts]),
        score=np.concatenate([part.score for part in parts]),
        spectrum=Coded.joined(spectra) if any(part.spectrum for part in parts) else None,
        key=Coded.joined(keys) if len(keys) == len(parts) else None,
        features={
            feature: joined_column(
                [part.features.get(feature, np.full(len(part.score), np.nan)) for part in parts]
            )
            for feature in sorted({feature for part in parts for feature in part.features})
        },
        rank_only=rank_only,
        declarations=joined_declarations((part.declarations for part in parts), name),
    )
