"""Reading any number of candidates tables as one."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import bare_name
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.candidates_table import read_candidates_table
from casmi_spec.data.rows import Candidates, join_candidates
from casmi_spec.data.structures import as_smiles
from casmi_spec.io.layout import normal_name
from casmi_spec.io.source import OneSource, Source, expand, is_path

CandidateSources: TypeAlias = Source | Sequence[Source] | Mapping[str, Source] | Candidates
"""One source, several, a glob, a mapping from channel name to source, or rows that were read already."""


def read_candidates(sources: CandidateSources, profile: MetricProfile) -> Candidates:
    """With SMILES in place of each InChI."""
    rows = read_as_written(sources, profile)
    return replace(rows, smiles=as_smiles(rows.smiles))


def read_as_written(sources: CandidateSources, profile: MetricProfile) -> Candidates:
    """Needs no chemistry, so it is quick however many structures there are."""
    if isinstance(sources, Candidates):
        parts = [sources]
    else:
        parts = [read_candidates_table(source, channel, profile) for channel, source in _named(sources)]
    if not parts:
        raise InputError("no candidates were given; name at least one table")
    candidates = join_candidates(parts, examples(part.name for part in parts))
    if not len(candidates.score):
        raise InputError(f"{candidates.name}: has a header but no rows; check that it was written whole")
    if len(candidates.channel.values) > limits.CHANNELS:
        raise InputError(
            f"{candidates.name}: there are {len(candidates.channel.values):,} channels, over the limit of "
            f"{limits.CHANNELS}; if these are one engine's files, join them with `casmi-spec import`"
        )
    _require_one_spelling(candidates)
    return candidates


def _require_one_spelling(rows: Candidates) -> None:
    """One engine typed in two ways would be fused as two."""
    first: dict[str, str] = {}
    for name in sorted(rows.channel.distinct()):
        if (other := first.setdefault(normal_name(unicodedata.normalize("NFKC", name)), name)) != name:
            raise InputError(
                f"{rows.name}: the channels {other!r} and {name!r} differ only in case or punctuation; spell them "
                "alike if they are one engine, and otherwise give them names that differ more"
            )


def sources_of(sources: CandidateSources | None) -> list[OneSource]:
    return [source for _, source in _named(sources)]


def _named(sources: CandidateSources | None) -> list[tuple[str, OneSource]]:
    """Each source with the channel name that its rows get if they carry none."""
    if isinstance(sources, Candidates):
        return []
    if isinstance(sources, Mapping) and not {"moleculeid", "smiles"} & {
        normal_name(str(name)) for name in sources
    }:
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
