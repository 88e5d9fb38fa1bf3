from casmi_spec.core.errors import counted, examples
from casmi_spec.importers.result import Imported
from casmi_spec.report.page import Block, Page, PageTable, Text
from casmi_spec.report.pages.common import ROLE_NOTE

_TERMS = f"A channel is one engine's scored candidates. {ROLE_NOTE}"


def page(result: Imported) -> Page:
    size = f"{counted(result.n_written, 'row')} for {counted(result.n_molecules, 'molecule')}"
    empty = f" ({result.n_empty_files:,} with no candidate)" if result.n_empty_files else ""
    source = result.id_column if result.id_column.endswith("'s name") else f"the column {result.id_column}"
    blocks: list[Block] = [
        Text(f"Wrote {size} to {result.output}." if result.output else f"Imported {size}.", "headline"),
        Text(
            f"The ids come from {source} and look like {examples(result.id_examples)}. If your other tables "
            "name these molecules differently, pass --id-pattern or --id-column."
        ),
        Text(
            f"Read {counted(result.n_read, 'row')} from {counted(result.n_files, 'file')}{empty}, and "
            f"skipped {result.n_skipped:,}."
        ),
    ]
    if result.priors:
        blocks.append(
            Text(f"Kept the priors, which say how well known a candidate is: {', '.join(result.priors)}.")
        )
    if result.n_other_files:
        others = (
            f"{counted(result.n_other_files, 'other file')}, such as {examples(result.other_file_examples)}"
        )
        blocks.append(Text(f"Did not read {others}.", "note"))
    channels = [(name, result.roles[name] or "not declared", rows) for name, rows in result.channels.items()]
    skipped = [(each.reason, each.n_rows, each.first) for each in result.skipped]
    blocks += [
        PageTable("Channels", ["channel", "role", "rows"], channels, name="channels", note=_TERMS),
        PageTable("Skipped rows", ["why", "rows", "the first is at"], skipped, name="skipped"),
    ]
    return Page.of(f"Import from {result.format}", blocks)
