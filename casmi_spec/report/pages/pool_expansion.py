from casmi_spec.core.errors import counted
from casmi_spec.pool.expanding import PoolExpansion, Yield
from casmi_spec.report.page import Block, Cell, Number, Page, PageTable, Text, shown, span
from casmi_spec.report.pages.built_pool import size_blocks


def _dilution(of: Yield) -> Number | None:
    return None if of.dilution is None else Number(f"{of.dilution:.2f}x")


def page(result: PoolExpansion) -> Page:
    overall, has_truth = result.overall, result.overall.reach is not None

    def row(name: str, of: Yield, sole: float | None) -> list[Cell]:
        return [
            name,
            of.n_parents,
            of.n_analogues,
            _dilution(of),
            of.known_reach,
            *[of.reach, sole] * has_truth,
        ]

    reach = (
        f"Reach {shown(overall.reach)} (95% interval {span(result.reach_ci)})"
        if has_truth
        else f"Reach of known structures {shown(overall.known_reach)}"
    )
    blocks: list[Block] = [
        Text(f"{reach} at a dilution of {shown(_dilution(overall))}", "headline"),
        Text(
            f"{counted(overall.n_analogues, 'analogue')} for {counted(result.n_molecules, 'molecule')} "
            f"within {result.ppm:g} ppm, in {result.output}"
        ),
        Text(f"Coverage goes from {shown(result.coverage_before)} to {shown(result.coverage_after)}.")
        if has_truth
        else Text("Known structures are easier to reach than new ones; --truth measures your own.", "note"),
        PageTable(
            "Operators",
            ["operator", "parents", "analogues", "dilution", "known reach", *["reach", "alone"] * has_truth],
            [
                *(row(name, of, of.sole_reach) for name, of in result.operators.items()),
                row("all", overall, None),
            ],
        ),
        *size_blocks({"known": result.known, "with analogues": result.expanded}, result.n_masked),
    ]
    return Page.of("Pool expansion", blocks)
