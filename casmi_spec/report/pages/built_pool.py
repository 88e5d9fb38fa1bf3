from collections.abc import Mapping

from casmi_spec.core.errors import counted
from casmi_spec.pool.building import BuiltPool
from casmi_spec.pool.output import PoolCounts
from casmi_spec.report.page import Block, Cell, Page, PageTable, Text, number


def size_cells(size: PoolCounts) -> list[Cell]:
    return [number(size.mean, ",.1f"), number(size.median, ",.1f")]


def size_blocks(sizes: Mapping[str, PoolCounts], n_masked: int) -> list[Block]:
    rows = [[name, *size_cells(size), size.largest, size.n_empty] for name, size in sizes.items()]
    columns = ["pools", "mean", "median", "largest", "empty"]
    note = (
        "A pool is all the candidates of one molecule. The last column counts the molecules that have none."
    )
    blocks: list[Block] = [PageTable("The sizes of the pools", columns, rows, name="sizes", note=note)]
    if n_masked:
        blocks.append(Text(f"The option --mask hid {counted(n_masked, 'structure')}.", "note"))
    return blocks


def window_blocks(without_window: Mapping[str, str]) -> list[Block]:
    if not without_window:
        return []
    molecules = counted(len(without_window), "molecule")
    return [
        Text(f"No mass could be worked out for {molecules}; correct precursor_mz or adduct.", "warning"),
        PageTable(
            "Molecules without a mass window",
            ["molecule_id", "reason"],
            list(without_window.items()),
            folded=len(without_window) > 10,
            most_in_html=200,
        ),
    ]


def written_to(output: str | None) -> str:
    return f", and wrote them to {output}" if output else ""


def page(result: BuiltPool) -> Page:
    found = f"{counted(result.size.total, 'candidate')} for {counted(result.n_molecules, 'molecule')}"
    blocks: list[Block] = [
        Text(f"Found {found} within {result.ppm:g} ppm{written_to(result.output)}.", "headline")
    ]
    if result.size.total:
        blocks.append(Text("They are not ranked yet: every score is 0. Have an engine score them next."))
    elif result.n_molecules:
        blocks.append(Text("No structure is in any window; check precursor_mz, adduct and --ppm.", "warning"))
    blocks += size_blocks({"all": result.size}, result.n_masked)
    note = "A candidate that several sources hold is counted in each." if len(result.sources) > 1 else ""
    blocks.append(PageTable("Sources", ["source", "candidates"], list(result.sources.items()), note=note))
    return Page.of("Pools", [*blocks, *window_blocks(result.without_window)])
