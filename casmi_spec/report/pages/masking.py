from casmi_spec.core.errors import counted
from casmi_spec.holdout.masking import Masking
from casmi_spec.report.page import Block, Page, PageTable, Text


def page(result: Masking) -> Page:
    blocks: list[Block] = [
        Text(f"Masks for {counted(result.n_molecules, 'molecule')}", "headline"),
        PageTable(
            "Rows kept and hidden",
            ["table", "for class", "kept", "queries", "twins", "neighbours", "unreadable"],
            [
                (
                    table.path,
                    " and ".join(map(str, table.classes)),
                    table.n_rows,
                    table.hidden_queries,
                    table.hidden_twins,
                    table.hidden_neighbours,
                    table.hidden_unreadable,
                )
                for table in result.tables
            ],
        ),
        Text(f"With other spectra, and so measured in class 1: {result.n_with_other_spectra:,}."),
        Text("No pool was given, so class 3 is not masked; add --pool.", "warning")
        if result.n_in_pool is None
        else Text(f"In a pool, which classes 1 and 2 search whole: {result.n_in_pool:,}."),
    ]
    if result.n_timed_out:
        blocks.append(
            Text(f"{counted(result.n_timed_out, 'pair')} timed out, which counts as near.", "warning")
        )
    return Page.of("Masks", [*blocks, Text(f"Score the three runs against {result.truth}.", "note")])
