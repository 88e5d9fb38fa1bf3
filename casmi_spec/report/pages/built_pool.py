from collections.abc import Mapping

from casmi_spec.core.errors import counted
from casmi_spec.pool.building import BuiltPool
from casmi_spec.pool.output import PoolCounts
from casmi_spec.report.page import Block, Cell, Number, Page, PageTable, Text


def size_cells(size: PoolCounts) -> list[Cell]:
    return [Number(f"{size.mean:,.1f}"), Number(f"{size.median:,.1f}")]


def size_blocks(sizes: Mapping[str, PoolCounts], n_masked: int) -> list[Block]:
    rows = [[name, *size_cells(size), size.largest, size.n_empty] for name, size in sizes.items()]
    grid = PageTable("Candidates a molecule", ["", "mean", "median", "largest", "empty pools"], rows)
    return [grid, *[Text(f"The mask removed {counted(n_masked, 'structure')}.", "note")] * bool(n_masked)]


def page(result: BuiltPool) -> Page:
    headline = (
        f"{counted(result.size.total, 'candidate')} for {counted(result.n_molecules, 'molecule')} "
        f"within {result.ppm:g} ppm, in {result.output}"
    )
    blocks = [
        Text(headline, "headline"),
        *size_blocks({"pool": result.size}, result.n_masked),
        PageTable("Sources", ["source", "candidates"], list(result.sources.items())),
    ]
    if not result.size.total:
        blocks.append(Text("No structure is in any window; check precursor_mz, adduct and --ppm.", "warning"))
    return Page.of("Pool", blocks)
