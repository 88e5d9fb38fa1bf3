from casmi_spec.core.errors import counted
from casmi_spec.pool.indexing import PoolIndex
from casmi_spec.report.page import Page, Text


def page(result: PoolIndex) -> Page:
    blocks = [
        Text(f"{counted(result.n_structures, 'distinct structure')} indexed in {result.output}", "headline"),
        Text("Give this file as --structures to `pool build`, `pool sweep` or `pool expand`."),
        Text(f"They come from {counted(result.n_rows, 'row')} of {', '.join(result.sources)}.", "note"),
    ]
    if result.n_left_out:
        rows = counted(result.n_left_out, "row")
        blocks.append(Text(f"The index leaves out {rows} whose structure cannot be read.", "warning"))
    return Page.of("Pool index", blocks)
