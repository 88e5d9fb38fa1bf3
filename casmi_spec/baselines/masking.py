"""The masks of `holdout`, for queries whose answers are in a truth table."""

from dataclasses import replace

import numpy as np

from casmi_spec.baselines.queries import Queries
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
