import json

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.tune import Tuning
from casmi_spec.report.page import Cell, Page, PageTable, Text, signed, span
from casmi_spec.report.pages.common import data_notes

_SHOWN = 10


def page(result: Tuning) -> Page:
    rows: list[tuple[Cell, ...]] = [
        (*map(json.dumps, trial.setting.values()), trial.mrr, trial.chosen_in_folds)
        for trial in result.trials
    ]
    return Page.of(
        "Tuning",
        [
            *data_notes(result.data),
            Text(f"Honest MRR of the search: {result.mrr:.4f} (95% interval {span(result.ci)})", "headline"),
            Text(
                f"Untuned: {result.untuned_mrr:.4f}. Gain: {signed(result.gain)} ({span(result.gain_ci, '+')})."
            ),
            PageTable(
                f"The best of {counted(len(rows), 'setting')} (the winner's own score flatters it)",
                [*result.winner.setting, "MRR", "chosen in folds"],
                rows[:_SHOWN],
            ),
            Text(result.verdict, "good" if result.gain_ci[0] > 0 else "warning"),
        ],
    )
