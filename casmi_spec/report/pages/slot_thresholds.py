from casmi_spec.evaluation.slot_thresholds import SlotThresholds
from casmi_spec.report.page import Cell, Page, PageTable, Text, number
from casmi_spec.report.pages.common import data_notes, mrr_note


def page(result: SlotThresholds) -> Page:
    columns = zip(result.hit_rates, result.break_even, result.placement, strict=True)
    rows: list[tuple[Cell, ...]] = [
        (slot, *(number(value, ".5f") for value in values)) for slot, values in enumerate(columns, 1)
    ]
    return Page.of(
        "Slot thresholds",
        [
            Text(
                f"The list has an MRR of {result.mrr:.5f}. To add a candidate to it, use the first slot whose "
                "placement threshold is below the candidate's probability of being right.",
                "headline",
            ),
            *data_notes(result.data),
            mrr_note(len(rows)),
            Text(
                "A slot is a place in the list, and its hit rate is how often the list's own guess there is right. Its "
                "break-even threshold is the least probability at which putting a candidate there does better than "
                "leaving it out. Above its placement threshold, the slot is better for the candidate than any "
                "later one.",
                "note",
            ),
            PageTable("", ["slot", "hit rate", "break-even", "placement"], rows, name="thresholds"),
        ],
    )
