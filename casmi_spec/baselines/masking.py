"""The masks of `holdout`, for queries whose answers are in a truth table."""

from dataclasses import replace

import numpy as np

from casmi_spec.baselines.queries import Queries
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.identity import index_in
from casmi_spec.data.molecules import require_shared_ids, unique_ids
from casmi_spec.data.spectra import INTENSITIES, MZS
from casmi_spec.holdout.hiding import MaskPlan, plan_masks
from casmi_spec.io.arrow import take
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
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
    # The masks check the answers, and key only those that they must.
    answers, table = read_table(truth, Layout(("molecule_id", "smiles")), "truth"), queries.table
    ids, answered, truth_name = table.text("molecule_id"), unique_ids(answers), answers.name
    require_shared_ids(ids.distinct(), table.name, answered, truth_name)
    if unanswered := sorted(queries.molecules.keys() - set(answered)):
        log.warning(
            f"{truth_name}: has no answer for {counted(len(unanswered), 'molecule')}, which no run "
            f"includes: {examples(unanswered)}"
        )
    if unmeasured := sorted(set(answered).difference(ids.distinct())):
        log.warning(
            f"{table.name}: has no spectrum of {counted(len(unmeasured), 'molecule')}, which no run "
            f"includes: {examples(unmeasured)}"
        )
    answer = index_in(ids, answered)
    rows = np.flatnonzero(answer >= 0)
    columns = [name for name in ("molecule_id", "spectrum_id", MZS, INTENSITIES) if name in table]
    cells = answers.text("smiles").column()
    holdout = table.rows(rows).data.select(columns).append_column("smiles", take(cells, answer[rows]))
    plan = plan_masks(
        holdout, library, profile=profile, mces=mces, external_queries=external, skip_unreadable=True
    )
    molecules = {name: queries.molecules[name] for name in sorted(queries.molecules.keys() & answered)}
    if not molecules:
        raise InputError(
            f"{table.name}: no molecule of {truth_name} has a usable spectrum; correct the spectra"
        )
    return replace(queries, molecules=molecules), plan
