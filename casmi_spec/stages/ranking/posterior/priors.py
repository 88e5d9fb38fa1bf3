"""Priors: what is known about a candidate apart from the spectrum, such as which databases list it."""

from collections.abc import Sequence

import numpy as np

from casmi_spec.core.arrays import Array, Bools, Floats, Ints, group_sum, ratio, scattered
from casmi_spec.core.errors import InputError
from casmi_spec.data.columns import PRIOR_DATABASES, PRIOR_PREFIX
from casmi_spec.data.pool import Pool
from casmi_spec.stages.channels import matches
from casmi_spec.stages.ranking.posterior.declared import PriorColumn
from casmi_spec.stages.ranking.posterior.evidence import Evidence
from casmi_spec.stages.ranking.posterior.learned import PriorFit
from casmi_spec.stages.search import Search

VALUE = "value"
"""A column's main term: its number, or the logarithm of how many databases list the candidate."""
_STATED = "stated"
_IN = "in "
_MOST_DATABASES = 40
_LEAST_CANDIDATES_IN_A_DATABASE = 10
_MOST_DEVIATIONS = 4.0


def is_optional(column: str) -> bool:
    """Patterns, and the columns that only some engines give, may match nothing."""
    return "*" in column or "?" in column or column.startswith(PRIOR_PREFIX)


def columns_in(pool: Pool, declared: Sequence[PriorColumn]) -> dict[str, PriorColumn]:
    """The columns that the declarations name in this pool, each with the first one that matches it."""
    named: dict[str, PriorColumn] = {}
    for entry in declared:
        found = sorted(name for name in pool.candidate_columns if matches(name, entry.column))
        for name in found if found or is_optional(entry.column) else [entry.column]:
            named.setdefault(name, entry)
    return named


def measured_prior(column: str, start: float, search: Search) -> PriorFit | None:
    """The column's units and starting coefficients; None if no admitted candidate has a value."""
    if column == PRIOR_DATABASES:
        members, which = _database_sets(search.pool.column(column))
        candidates = np.bincount(which, search.admitted)
        size = {name: candidates[sets].sum() for name, sets in members.items()}
        largest = sorted(size, key=lambda name: (-size[name], name))[:_MOST_DATABASES]
        each = {_IN + name: 0.0 for name in sorted(largest) if size[name] >= _LEAST_CANDIDATES_IN_A_DATABASE}
        return PriorFit(candidate_terms={VALUE: start} | each) if any(size.values()) else None
    numbers, stated = _numbers(column, search)
    if not stated.any():
        return None
    sizes = np.abs(numbers[stated & (numbers != 0)])
    unit = float(np.quantile(sizes, 0.5, method="lower")) if len(sizes) else 1.0
    differences = _among_stated(np.arcsinh(numbers / unit), stated, search)[stated]
    deviation = float(np.sqrt(np.mean(differences**2)).round(9)) or 1.0
    return PriorFit(unit=unit, deviation=deviation, candidate_terms={VALUE: start, _STATED: 0.0})


def prior_evidence(column: str, fit: PriorFit, search: Search) -> Evidence:
    make = _database_evidence if column == PRIOR_DATABASES else _number_evidence
    return make(column, fit, search)


def _database_evidence(column: str, fit: PriorFit, search: Search) -> Evidence:
    """Its rows are the distinct sets of databases.

    Stating none has no term: it can mean that only a spectral library lists the candidate, which is no prior.
    """
    members, which = _database_sets(search.pool.column(column))
    counts = np.zeros(which.max(initial=0) + 1)
    for sets in members.values():
        counts[sets] += 1
    stated = (counts > 0)[which] & search.admitted

    def values(term: str) -> Floats:
        if term == VALUE:
            return np.log(np.maximum(counts, 1))
        return scattered(members.get(term.removeprefix(_IN), which[:0]), 1.0, len(counts))

    def for_candidates(of_sets: Floats) -> Floats:
        return _among_stated(of_sets[which], stated, search)[stated]

    return Evidence(column, fit.candidate_terms, np.flatnonzero(stated), values, for_candidates)


def _number_evidence(column: str, fit: PriorFit, search: Search) -> Evidence:
    numbers, stated = _numbers(column, search)
    deviations = _among_stated(np.arcsinh(numbers / fit.unit), stated, search) / fit.deviation
    value = np.clip(deviations[stated], -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    values = {VALUE: value, _STATED: np.ones(len(value))}
    return Evidence(column, fit.candidate_terms, np.flatnonzero(stated), values.__getitem__, lambda own: own)


def _among_stated(values: Floats, stated: Bools, search: Search) -> Floats:
    """Less the mean of the pool's stated values. A candidate with none is taken to be average, never 0."""
    molecule, size = search.pool.molecule, search.pool.n_molecules
    values = values * stated
    mean = ratio(group_sum(molecule, values, size), group_sum(molecule, stated, size))
    return values - mean[molecule] * stated


def _numbers(column: str, search: Search) -> tuple[Floats, Bools]:
    numbers = search.pool.column(column)
    if numbers.dtype == object:
        raise InputError(
            f"the posterior reads the column {column!r} as a prior, but it holds text; give a number or an empty "
            "cell in every row, or rename the column"
        )
    stated = np.isfinite(numbers) & search.admitted
    return np.where(stated, numbers, 0.0), stated


def _database_sets(cells: Array) -> tuple[dict[str, Ints], Ints]:
    """Numbers the distinct sets of databases: the sets that hold each database, and each candidate's set."""
    sets, which = _numbered(cells.tolist())
    names, name = _numbered(";".join(sets).split(";"))
    owner = np.repeat(np.arange(len(sets)), [text.count(";") + 1 for text in sets])
    return {text: owner[name == index] for index, text in enumerate(names) if text}, which


def _numbered(texts: list[str]) -> tuple[list[str], Ints]:
    number = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    return list(number), np.fromiter(map(number.__getitem__, texts), dtype=np.int64, count=len(texts))
