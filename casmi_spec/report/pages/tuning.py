import json

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.tune import Tuning
from casmi_spec.report.page import Block, Cell, Number, Page, PageTable, Text, signed, span
from casmi_spec.report.pages.common import data_notes, mrr_note
from casmi_spec.report.pages.study_notes import masks_note, reversed_notes

_SHOWN = 10


def _setting(value: object) -> Cell:
    text = json.dumps(value)
    return Number(text, value) if isinstance(value, int | float) else text


def page(result: Tuning) -> Page:
    columns = [*result.winner.setting, "MRR", "chosen in folds"]
    rows: list[tuple[Cell, ...]] = [
        (*map(_setting, trial.setting.values()), trial.mrr, trial.chosen_in_folds) for trial in result.trials
    ]
    blocks: list[Block] = [
        Text(result.verdict, "headline"),
        Text(
            f"With tuning, expect an MRR of {result.mrr:.4f} (95% interval {span(result.ci)}), against "
            f"{result.untuned_mrr:.4f} without. The gain is {signed(result.gain)} ({span(result.gain_ci, '+')}, "
            f"p = {result.gain_p:.2g}), where p is how often chance alone would give so large a difference."
        ),
        *data_notes(result.data),
        *reversed_notes(result.reversed_channels),
        mrr_note(result.policy.profile.cutoff),
        *([masks_note(result.class_prior)] if result.class_prior else []),
        PageTable(
            f"The best of {counted(len(rows), 'setting')}", columns, rows[:_SHOWN], name="best_settings"
        ),
        Text(
            "The MRR of the first row flatters it, because it was picked on these very molecules. For the figure at "
            "the top, the molecules were split into parts, called folds, and each fold was scored under the "
            "setting that the other folds chose. The last column says how often each setting was that choice.",
            "note",
        ),
        PageTable("The other settings", columns, rows[_SHOWN:], folded=True, name="other_settings"),
    ]
    return Page.of("Tuning", blocks)
