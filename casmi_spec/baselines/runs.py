"""What each run sees, and its scores: one run as things are, or three under the masks of the novelty classes."""

from typing import TYPE_CHECKING

import numpy as np

from casmi_spec.baselines.library_index import LibraryHeader, indexed
from casmi_spec.baselines.proposals import GivenLists, WindowLists
from casmi_spec.baselines.queries import Queries
from casmi_spec.baselines.result import IndexedLibrary
from casmi_spec.baselines.scoring import ChannelScores, SearchScope, score_runs
from casmi_spec.io.source import Source

if TYPE_CHECKING:
    from casmi_spec.holdout.hiding import MaskPlan


def searched(
    queries: Queries,
    library: Source | None,
    lists: GivenLists | WindowLists,
    plan: "MaskPlan | None",
    widths: tuple[float, float],
    budget: int,
) -> tuple[list[ChannelScores], IndexedLibrary | None]:
    whole = lists.proposed()
    if library is None:
        runs = [SearchScope(whole, np.zeros(0, bool))]
        return score_runs(queries.molecules, runs, None, *widths, budget), None
    # The queries never enter the index, because a structure's spectra are merged there.
    visible = None if plan is None else ~plan.query
    with indexed(library, visible, for_neighbours=bool(whole)) as (index, was_cached):
        header = LibraryHeader.read(index)
        header.counts.warn()
        if plan is None:
            runs = [SearchScope(whole, np.zeros(len(header.structures), bool))]
        else:
            hidden = plan.hider.hidden(header.structures)
            runs = [
                SearchScope(whole, hidden.unreadable),
                SearchScope(whole, hidden.any),
                SearchScope(lists.proposed(plan.hidden), hidden.any),
            ]
        scored = score_runs(queries.molecules, runs, index, *widths, budget)
    return scored, IndexedLibrary(
        spectra=header.counts, n_structures=len(header.structures), was_cached=was_cached
    )
