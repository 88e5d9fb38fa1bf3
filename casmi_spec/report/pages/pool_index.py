from casmi_spec.core.errors import counted
from casmi_spec.pool.indexing import PoolIndex
from casmi_spec.report.page import Page, Text


def page(result: PoolIndex) -> Page:
    blocks = [
        Text(
            f"The index {result.output} holds {counted(result.n_structures, 'distinct structure')}.",
            "headline",
        ),
        Text(
            "Give it as --structures to `pool build`, `pool sweep` or `pool expand`, in place of the tables. It is "
            "sorted by mass, so they read only the part that they need."
        ),
        Text(f"It was made from {counted(result.n_rows, 'row')} of {', '.join(result.sources)}.", "note"),
    ]
    if result.n_left_out:
        rows = counted(result.n_left_out, "row")
        blocks.append(Text(f"The index leaves out {rows} whose structure cannot be read.", "warning"))
    return Page.of("Pool index", blocks)
