from casmi_spec.core.errors import counted
from casmi_spec.holdout.masking import Masking
from casmi_spec.report.page import Block, Page, PageTable, Text
from casmi_spec.report.pages.common import CLASS_NOTE, MCES_NOTE
from casmi_spec.report.pages.leaks import TWIN, timed_out_note


def page(result: Masking) -> Page:
    truth = result.truth or "the table `truth`"
    blocks: list[Block] = [
        Text(f"The masks for {counted(result.n_molecules, 'molecule')} are ready.", "headline"),
        Text(
            "Run your engines once for each class, with that class's tables in place of the originals. Then give "
            f"the three runs to `casmi-spec evaluate --masks`, with {truth} as the truth."
        ),
        Text(f"{CLASS_NOTE.text} A mask hides the rows that a molecule of that class would lack.", "note"),
        PageTable(
            "The rows that were kept, and why the others were hidden",
            ["table", "for class", "kept", "queries", "twins", "neighbours", "unreadable"],
            [
                (
                    table.path or table.name,
                    " and ".join(map(str, table.classes)),
                    table.n_rows,
                    table.hidden_queries,
                    table.hidden_twins,
                    "" if result.mces is None else table.hidden_neighbours,
                    table.hidden_unreadable,
                )
                for table in result.tables
            ],
            name="hidden",
        ),
        Text(
            "The table counts rows, and one molecule may have several. A query is a holdout spectrum or a copy of "
            f"its peaks. {TWIN}",
            "note",
        ),
    ]
    if result.mces is not None:
        blocks.append(Text(f"A neighbour is at an MCES distance below {result.mces:g}. {MCES_NOTE}", "note"))
    if result.n_with_other_spectra:
        others = counted(result.n_with_other_spectra, "molecule")
        blocks.append(
            Text(f"Class 1 is measured on the {others} of which the library holds another spectrum.")
        )
    else:
        blocks.append(
            Text(
                "Class 1 cannot be measured, as the library holds no other spectrum of these molecules.",
                "warning",
            )
        )
    if result.n_in_pool is None:
        blocks.append(Text("No table of structures was masked for class 3; give yours as --pool.", "warning"))
    else:
        held = counted(result.n_in_pool, "molecule")
        blocks.append(
            Text(f"The tables of structures, which classes 1 and 2 search whole, hold the answers of {held}.")
        )
    return Page.of("Masks", [*blocks, *timed_out_note(result.n_timed_out)])
