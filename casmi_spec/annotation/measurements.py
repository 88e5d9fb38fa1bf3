"""What was measured for each feature, and how well a candidate's mass fits it."""

import numpy as np

from casmi_spec.annotation.evidence import EngineRows
from casmi_spec.chem import lookup
from casmi_spec.chem.adducts import SEPARATOR, readable_adducts
from casmi_spec.core.arrays import Array, Floats, Ints, run_starts, scattered
from casmi_spec.data.columns import taken_or_empty
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.identity import index_in

_MOST_DECIMALS = 6


def measured(dataset: Dataset, name: str) -> Floats:
    """For each feature, the value in the molecules table, or else the one that an engine rounded least."""
    pool, values = dataset.pool, dataset.rows.features.get(name)
    from_engines = np.full(pool.n_molecules, np.nan)
    if isinstance(values, np.ndarray):
        molecule = index_in(dataset.rows.molecule, pool.ids.tolist())
        distinct = np.isfinite(values)
        distinct[distinct] = run_starts(molecule[distinct], values[distinct])
        molecule, values = molecule[distinct], values[distinct]
        decimals = np.sum([values.round(places) != values for places in range(_MOST_DECIMALS)], axis=0)
        order = np.lexsort((values, -decimals, molecule))
        chosen = order[run_starts(molecule[order])]
        from_engines = scattered(molecule[chosen], values[chosen], pool.n_molecules, np.nan)
    stated = pool.molecule_columns.get(name)
    if stated is None or stated.dtype == object:
        return from_engines
    return np.where(np.isnan(stated), from_engines, stated)


def ion_columns(
    evidence: EngineRows, smiles: Array, molecule: Ints, dataset: Dataset, mz: Floats
) -> dict[str, Array]:
    """The formula, adduct and mass error of the candidates, whose features are `molecule`."""
    known = lookup.compositions(smiles)
    formula = np.array([known[text][0] for text in smiles], dtype=object)
    adduct = _shared_by_isomers(evidence.first_text(evidence.texts("adduct")), molecule, formula)
    stated = dataset.pool.molecule_columns.get("adduct")
    if stated is not None and stated.dtype == object:
        # Of a molecule's several ions, the first is the one whose m/z is given.
        first = np.array([ions.partition(SEPARATOR)[0] for ions in stated], dtype=object)
        adduct = np.where(adduct == "", first[molecule], adduct)
    error = _mass_error_ppm(mz[molecule], np.array([known[text][1] for text in smiles]), adduct)
    reported = evidence.numbers("mass_error_ppm")
    reported = taken_or_empty(reported, evidence.first(np.isfinite(reported)))
    return {
        "formula": formula,
        "adduct": adduct,
        "mass_error_ppm": np.where(np.isnan(error), reported, error).round(2) + 0.0,
    }


def _shared_by_isomers(adducts: Array, molecule: Ints, formula: Array) -> Array:
    """An engine that names no adduct gets that of the feature's best candidate with the same formula."""
    ions = list(zip(molecule.tolist(), formula, strict=True))
    named = {ion: adduct for ion, adduct in zip(ions[::-1], adducts[::-1], strict=True) if adduct}
    chosen = (adduct or named.get(ion, "") for ion, adduct in zip(ions, adducts, strict=True))
    return np.array([adduct.replace(" ", "") for adduct in chosen], dtype=object)


def _mass_error_ppm(mz: Floats, mass: Floats, adducts: Array) -> Floats:
    """NaN where the adduct is missing or cannot be read. One that has two readings takes the nearer."""
    error = np.full(len(mass), np.nan)
    for notation in set(adducts) - {""}:
        own = adducts == notation
        for adduct in readable_adducts(notation):
            calculated = adduct.mz_of(mass[own])
            reading = (mz[own] - calculated) / calculated * 1e6
            error[own] = np.where(np.abs(error[own]) <= np.abs(reading), error[own], reading)
    return error
