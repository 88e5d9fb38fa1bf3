"""What each run sees, and its scores: one run as things are, or three under the masks of the novelty classes."""

from dataclasses import replace

import numpy as np

from casmi_spec.baselines.library_index import LibraryHeader, indexed
from casmi_spec.baselines.proposals import GivenLists, WindowLists
from casmi_spec.baselines.queries import Queries
from casmi_spec.baselines.result import IndexedLibrary
from casmi_spec.baselines.scoring import Run, Scored, score_runs
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.identity import index_in
from casmi_spec.data.molecules import require_shared_ids
from casmi_spec.data.spectra import INTENSITIES, MZS
from casmi_spec.data.truth import read_truth
from casmi_spec.holdout.hiding import MaskPlan, plan_masks
from casmi_spec.io.arrow import from_texts, take
from casmi_spec.io.source import Source


def masks_for(
    queries: Queries,
    truth: Source,
    library: Source,
    mces: float | None,
    external: bool,
    profile: MetricProfile,
) -> tuple[Queries, MaskPlan]:
    """The holdout is every molecule that has both spectra and an answer, with its skipped spectra too."""
    answers, table = read_truth(truth, profile), queries.table
    ids, truth_name = table.text("molecule_id"), answers.molecules.name
    require_shared_ids(ids.distinct(), table.name, answers.ids, truth_name)
    if unanswered := sorted(queries.ions.keys() - set(answers.ids)):
        log.warning(
            f"{truth_name}: has no answer for {counted(len(unanswered), 'molecule')}, which no run "
            f"includes: {examples(unanswered)}"
        )
    if unmeasured := sorted(set(answers.ids).difference(ids.distinct())):
        log.warning(
            f"{table.name}: has no spectrum of {counted(len(unmeasured), 'molecule')}, which no run "
            f"includes: {examples(unmeasured)}"
        )
    answer = index_in(ids, answers.ids)
    rows = np.flatnonzero(answer >= 0)
    columns = [name for name in ("molecule_id", "spectrum_id", MZS, INTENSITIES) if name in table]
    cells = from_texts([",".join(texts) for texts in answers.answers])
    holdout = table.rows(rows).data.select(columns).append_column("smiles", take(cells, answer[rows]))
    plan = plan_masks(
        holdout, library, profile=profile, mces=mces, external_queries=external, skip_unreadable=True
    )
    answered = {name: queries.ions[name] for name in answers.ids if name in queries.ions}
    if not answered:
        raise InputError(
            f"{table.name}: no molecule of {truth_name} has a usable spectrum; correct the spectra"
        )
    return replace(queries, ions=answered), plan


def searched(
    queries: Queries,
    library: Source | None,
    lists: GivenLists | WindowLists,
    plan: MaskPlan | None,
    widths: tuple[float, float],
    budget: int,
) -> tuple[list[Scored], IndexedLibrary | None]:
    if library is None:
        return score_runs(
            queries.ions, [Run(lists.proposed(), np.zeros(0, bool))], None, *widths, budget
        ), None
    # The queries never enter the index, because a structure's spectra are merged there.
    with indexed(library, None if plan is None else ~plan.query) as (index, was_cached):
        header, whole = LibraryHeader.read(index), lists.proposed()
        header.counts.warn()
        if plan is None:
            runs = [Run(whole, np.zeros(len(header.structures), bool))]
        else:
            hidden = plan.hider.hidden(header.structures)
            runs = [
                Run(whole, hidden.unreadable),
                Run(whole, hidden.any),
                Run(lists.proposed(plan.hidden), hidden.any),
            ]
        scored = score_runs(queries.ions, runs, index, *widths, budget)
    return scored, IndexedLibrary(
        spectra=header.counts, n_structures=len(header.structures), was_cached=was_cached
    )
