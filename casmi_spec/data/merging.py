"""From a row for each spectrum or adduct to a row for each molecule."""

import math
from collections.abc import Sequence

import numpy as np

from casmi_spec.chem.adducts import SEPARATOR
from casmi_spec.core.arrays import Array
from casmi_spec.data import ions
from casmi_spec.data.columns import labels_of


def by_molecule(ids: Sequence[str], columns: dict[str, Array]) -> tuple[list[str], dict[str, Array]]:
    """Where a molecule's rows differ, texts are joined and numbers are left empty. Its ions are all kept."""
    rows_of: dict[str, list[int]] = {}
    for row, molecule in enumerate(ids):
        rows_of.setdefault(molecule, []).append(row)
    merged = {}
    for name, values in columns.items():
        cells = values.tolist()
        if values.dtype == object:
            texts = (SEPARATOR.join(sorted({cells[row] for row in rows} - {""})) for rows in rows_of.values())
            merged[name] = np.array(list(texts), dtype=object)
        else:
            known = ({cells[row] for row in rows if not math.isnan(cells[row])} for rows in rows_of.values())
            merged[name] = np.array([each.pop() if len(each) == 1 else np.nan for each in known])
    if "precursor_mz" in columns:
        adducts = labels_of(columns["adduct"]) if "adduct" in columns else [""] * len(ids)
        measured = list(zip(columns["precursor_mz"].tolist(), adducts, strict=True))
        own = [ions.distinct_ions(measured[row] for row in rows) for rows in rows_of.values()]
        merged["precursor_mz"] = np.array([each[0][0] if each else np.nan for each in own])
        if "adduct" in columns:
            # The first adduct is the one that precursor_mz belongs to.
            in_order = (SEPARATOR.join(dict.fromkeys(text for _, text in each if text)) for each in own)
            stated = zip(in_order, labels_of(merged["adduct"]), strict=True)
            merged["adduct"] = np.array([ordered or any_ for ordered, any_ in stated], dtype=object)
        if any(len(each) > 1 for each in own):
            merged[ions.ALL_IONS] = np.array([ions.as_text(each) for each in own], dtype=object)
    return list(rows_of), merged
