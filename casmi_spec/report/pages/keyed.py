from casmi_spec.core.errors import counted
from casmi_spec.keying.keys import Keyed
from casmi_spec.report.page import Page, Text


def page(result: Keyed) -> Page:
    blocks = [
        Text(
            f"Wrote {counted(result.n_rows, 'row')} to {result.output}, with the new column `key`.",
            "headline",
        ),
        Text(
            "Two structures count as the same if their keys are equal. Other commands reuse the keys of a Parquet "
            "or Feather file that was written in this way, so give them such a file in place of the original."
        ),
    ]
    if result.n_without_key:
        rows = counted(result.n_without_key, "row")
        blocks.append(
            Text(f"The key is empty in {rows} whose structure is unreadable or has no InChI.", "warning")
        )
    if result.n_resumed:
        rows = counted(result.n_resumed, "row")
        blocks.append(
            Text(f"The keys of {rows} were taken from an earlier run that had been stopped.", "note")
        )
    return Page.of("Keys", blocks)
