from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from casmi_spec.core.defaults import MASS_FLOOR_MDA, MASS_PPM
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect, rows_removed
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted


class MassWindow(Action, Targeted):
    """Excludes candidates whose ion, by the molecule's `adduct`, is too far from its `precursor_mz`.

    For a molecule with several adducts, fitting one of them is enough. A molecule whose adduct is unknown or
    unreadable keeps all its candidates.
    """

    kind: Literal["mass_window"] = "mass_window"
    ppm: float = Field(MASS_PPM, gt=0, description="Half the window's width.")
    floor_mda: float = Field(MASS_FLOOR_MDA, ge=0, description="The half-width is never less than this.")
    widen_to: list[Annotated[float, Field(gt=0)]] = Field(
        default_factory=list,
        description="Windows in ppm to try in turn while nothing is left. If none leaves anything, all stay.",
    )

    def apply(self, search: Search, holds: Holds) -> Effect:
        pool = search.pool
        precursors = pool.precursors
        tested = self.candidates(search) & holds.candidates(search)
        excluded = np.zeros(pool.n_candidates, dtype=bool)
        for ppm in sorted([self.ppm, *self.widen_to], reverse=True):
            outside = tested & ~precursors.holds(pool.molecule, pool.compositions[1], ppm, self.floor_mda)
            excluded |= outside & search.molecules_of(search.admitted & ~outside)[pool.molecule]
        return rows_removed(search, search.without(excluded))
