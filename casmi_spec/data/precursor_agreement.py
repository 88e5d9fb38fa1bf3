"""Noticing that two tables use the same ids for different molecules, as two runs of a feature finder do."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import InputError
from casmi_spec.data.declarations import Declaration
from casmi_spec.data.molecules import Molecules
from casmi_spec.data.rows import Candidates

_LEAST_COMPARED = 10
# Two adducts of a molecule differ by a fixed mass, so a few differences cover all honest pairs of precursors.
_USUAL_DIFFERENCES, _LEAST_USUAL = 3, 0.5


def require_agreeing_precursors(rows: Candidates, tables: Sequence[Molecules]) -> None:
    """Refuse two channels, or a channel and a table, whose precursors for the same ids are unrelated."""
    ids, measured = rows.molecule.distinct(), {}
    if isinstance(mz := rows.features.get("precursor_mz"), np.ndarray):
        lowest = np.full((len(rows.channel.values), len(ids)), np.nan)
        np.fmin.at(lowest.ravel(), rows.channel.codes.astype(np.int64) * len(ids) + rows.molecule.codes, mz)
        measured = {
            f"channel {name!r}": own
            for name, own in zip(rows.channel.distinct(), lowest, strict=True)
            if not _lists_analogues(name, rows)
        }
    for table in tables if measured else ():
        if "precursor_mz" in table.columns:
            measured[table.name] = table.aligned(ids)["precursor_mz"]
    for first, second in combinations(sorted(measured), 2):
        difference = measured[first] - measured[second]
        shared = np.flatnonzero(np.isfinite(difference))
        if len(shared) >= _LEAST_COMPARED and _are_unrelated(difference[shared]):
            at = max(shared, key=lambda index: (abs(difference[index]), ids[index]))
            raise InputError(
                f"{first} and {second} use the same ids for different molecules: {ids[at]!r}, for example, has the "
                f"precursor m/z {measured[first][at]:.4f} in one and {measured[second][at]:.4f} in the other, and "
                f"most of their {len(shared):,} shared ids differ too. Run every engine on the same list of features, "
                "or give `casmi-spec import` the column that holds the features' ids with --id-column. If "
                "precursor_mz holds each hit's own precursor, and not the query's, rename that column"
            )


def _lists_analogues(channel: str, rows: Candidates) -> bool:
    """Such a channel may give each hit's own precursor."""
    role = rows.declarations.get(channel, Declaration()).role
    return role == "expansion" or channel.lower().startswith("analog")


def _are_unrelated(differences: Floats) -> bool:
    _, counts = np.unique(differences.round(), return_counts=True)
    return bool(np.sort(counts)[-_USUAL_DIFFERENCES:].sum() < _LEAST_USUAL * len(differences))
