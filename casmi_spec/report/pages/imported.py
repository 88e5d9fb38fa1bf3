from casmi_spec.core.errors import counted, examples
from casmi_spec.importers.convert import Imported
from casmi_spec.report.page import Block, Page, PageTable, Text


def page(result: Imported) -> Page:
    written = f"{counted(result.n_written, 'row')} for {counted(result.n_molecules, 'molecule')}"
    empty = f" ({result.n_empty_files:,} with no candidate)" if result.n_empty_files else ""
    blocks: list[Block] = [
        Text(f"Wrote {written} to {result.output}", "headline"),
        Text(
            f"Read {counted(result.n_read, 'row')} from {counted(result.n_files, 'file')}{empty}; "
            f"skipped {result.n_skipped:,}."
        ),
        Text(f"Ids look like {examples(result.id_examples)}."),
    ]
    if result.n_other_files:
        others = (
            f"{counted(result.n_other_files, 'other file')}, such as {examples(result.other_file_examples)}"
        )
        blocks.append(Text(f"Not read: {others}.", "note"))
    skipped = [(each.reason, each.n_rows, each.first) for each in result.skipped]
    blocks += [
        PageTable("Skipped", ["why", "rows", "first"], skipped),
        PageTable("Channels", ["channel", "rows"], list(result.channels.items())),
    ]
    return Page.of(f"Import from {result.format}", blocks)
