from casmi_spec.evaluation.slot_thresholds import SlotThresholds
from casmi_spec.report.page import Cell, Number, Page, PageTable, Text
from casmi_spec.report.pages.common import data_notes


def page(result: SlotThresholds) -> Page:
    columns = zip(result.hit_rates, result.break_even, result.placement, strict=True)
    rows: list[tuple[Cell, ...]] = [
        (slot, *(Number(f"{value:.5f}") for value in values)) for slot, values in enumerate(columns, 1)
    ]
    return Page.of(
        "Slot thresholds",
        [
            *data_notes(result.data),
            Text(f"The base list has an MRR of {result.mrr:.5f}.", "headline"),
            PageTable("", ["slot", "hit rate", "break-even", "placement"], rows),
            Text(
                "Above break-even, a slot beats leaving the candidate out. "
                "Its best slot is the first whose placement threshold it beats."
            ),
        ],
    )
