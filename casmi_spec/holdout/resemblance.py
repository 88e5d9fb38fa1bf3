"""Choosing from a fold the molecules and spectra that are most like the hidden test, and saying how like."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

import numpy as np
from pydantic import Field

from casmi_spec.chem import lookup
from casmi_spec.chem.adducts import same_adduct
from casmi_spec.chem.likeness import likenesses
from casmi_spec.core.arrays import Bools, Ints, group_any, marked, positions, run_starts
from casmi_spec.core.errors import log
from casmi_spec.core.results import Record
from casmi_spec.data.structures import smiles_in
from casmi_spec.holdout.keeping import FoldSpectra
from casmi_spec.holdout.profile import HoldoutProfile, SpectraCount
from casmi_spec.holdout.rows import labels
from casmi_spec.io.table import Table

_ENERGY = "collision_energy_ev"


class Trait(Record):
    name: str
    wanted: str
    in_fold: float | None = Field(
        description="The share of the fold's rows with it (for collision energies, molecules); null with no column."
    )
    in_holdout: float | None = Field(description="The same in the holdout.")


class Resemblance(Record):
    profile: str
    molecules_wanted: int
    molecules_matching: int = Field(description="Holdout molecules whose queries have every measured trait.")
    traits: list[Trait]
    spectra_wanted: tuple[int, int, int] | None = Field(
        description="The fewest, median and most for one molecule."
    )
    spectra: tuple[int, float, int]


def columns_read(profile: HoldoutProfile) -> list[str]:
    return [*profile.columns, "adduct", _ENERGY]


def _rows_where(table: Table, column: str, holds: Callable[[str], bool]) -> Bools | None:
    if column not in table:
        log.warning(f"{table.name}: has no column {column!r}, so the holdout is not matched on it")
        return None
    coded = labels(table, column)
    return np.array([holds(text) for text in coded.distinct()], dtype=bool)[coded.codes]


def _is_merged(energies: str) -> bool:
    return len(re.findall(r"\d+(?:\.\d+)?", energies)) > 1


def _traits(table: Table, profile: HoldoutProfile) -> Iterator[tuple[str, str, Bools | None]]:
    """What every query should have: its name, what is wanted, and which rows have it."""

    def like(patterns: list[str]) -> Callable[[str], bool]:
        plain = [pattern.casefold().replace("[", "[[]").replace("?", "[?]") for pattern in patterns]
        return lambda text: any(fnmatchcase(text.casefold(), pattern) for pattern in plain)

    for column, patterns in profile.columns.items():
        yield column, ", ".join(patterns), _rows_where(table, column, like(patterns))
    if adducts := profile.adducts:
        wanted = _rows_where(table, "adduct", lambda text: any(same_adduct(text, each) for each in adducts))
        yield "adduct", ", ".join(adducts), wanted
    smiles = smiles_in(table)
    if profile.mass:
        (low, high), known = profile.mass, lookup.compositions(smiles.distinct())
        mass = np.array([known[text][1] for text in smiles.distinct()])[smiles.codes]
        yield "mass", f"{low:g} to {high:g} Da", (low <= mass) & (mass <= high)
    if (least := profile.np_likeness_at_least) is not None:
        likeness = likenesses(smiles.distinct())
        natural = np.array([likeness[text] >= least for text in smiles.distinct()])[smiles.codes]
        yield "natural-product likeness", f"{least:g} or more", natural


def _quotas(spectra: SpectraCount, count: int) -> Ints:
    """Numbers of spectra, the largest first. Even steps in 1/n on either side of the median make large ones rare."""
    quantile = np.linspace(1, 0, count) if count > 1 else np.array([0.5])
    inverse = np.interp(quantile, [0, 0.5, 1], 1 / np.array([spectra.least, spectra.median, spectra.most]))
    quotas: Ints = np.rint(1 / inverse).astype(np.int64)
    return quotas


def _molecule_quotas(missed: Ints, available: Ints, profile: HoldoutProfile) -> Ints:
    """How many queries each molecule gives; 0 for most. One trait more outweighs any shortfall of spectra."""
    count = min(profile.molecules, len(missed))
    quota = np.zeros(len(missed), dtype=np.int64)
    penalty = missed * (1.0 + (profile.spectra.most if profile.spectra else 0))
    for wanted in _quotas(profile.spectra, count).tolist() if profile.spectra else [0] * count:
        chosen = (penalty + np.maximum(wanted - available, 0)).argmin()
        quota[chosen], penalty[chosen] = wanted or available[chosen], np.inf
    return quota


def choose_queries(
    fold: FoldSpectra, profile: HoldoutProfile, all_queries: bool
) -> tuple[Bools, Resemblance]:
    """The fold's molecules are numbered from 0 in random order, which settles ties."""
    table, molecule = fold.table, fold.molecule
    size = int(molecule.max()) + 1
    traits = list(_traits(table, profile))
    misses = sum((~rows for *_, rows in traits if rows is not None), np.zeros(len(table), dtype=np.int64))
    missed = np.full(size, len(traits))
    np.minimum.at(missed, molecule, misses)
    merged = _rows_where(table, _ENERGY, _is_merged) if profile.merged_collision_energies else None
    fitting = misses == missed[molecule]
    best = np.flatnonzero(fitting if all_queries else fold.leaving_one(fitting, merged))
    has_merged = None if merged is None else group_any(molecule[best], merged[best], size)
    if has_merged is not None:
        missed += ~has_merged
    quota = _molecule_quotas(missed, np.bincount(molecule[best]), profile)

    best = best[quota[molecule[best]] > 0]
    best = best[np.lexsort((fold.lot[best], molecule[best]))]
    if merged is not None:
        # One merged spectrum goes first; the rest stay as mixed as they are.
        own = best[merged[best]]
        best = best[np.lexsort((~np.isin(best, own[run_starts(molecule[own])]), molecule[best]))]
    query = marked(best[positions(molecule[best]) <= quota[molecule[best]]], len(table))

    measured = [_trait(name, wanted, rows, query) for name, wanted, rows in traits]
    if profile.merged_collision_energies:
        measured.append(
            _trait("collision energies", "a merged spectrum for each molecule", has_merged, quota > 0)
        )
    spectra, counts = np.bincount(molecule[query], minlength=size)[quota > 0], profile.spectra
    return query, Resemblance(
        profile=profile.name,
        molecules_wanted=profile.molecules,
        molecules_matching=int((missed[quota > 0] == 0).sum()),
        traits=measured,
        spectra_wanted=(counts.least, counts.median, counts.most) if counts else None,
        spectra=(int(spectra.min()), float(np.median(spectra)), int(spectra.max())),
    )


def _trait(name: str, wanted: str, having: Bools | None, chosen: Bools) -> Trait:
    if having is None:
        return Trait(name=name, wanted=wanted, in_fold=None, in_holdout=None)
    return Trait(
        name=name, wanted=wanted, in_fold=float(having.mean()), in_holdout=float(having[chosen].mean())
    )
