from casmi_spec.core.errors import counted
from casmi_spec.pool.expanding import PoolExpansion, Yield
from casmi_spec.report.page import Block, Cell, Page, PageTable, Text, estimate, number, shown
from casmi_spec.report.pages.built_pool import size_blocks, window_blocks, written_to

_TERMS = (
    "An operator is one kind of reaction. It makes an analogue from a known structure, which is called the parent. "
    "Dilution is how many times larger the pools become. Known reach is the share of the pools' known structures "
    "that are one step from another. The last row can be less than the sum of the others, because several "
    "operators may act on one parent or make one analogue."
)
_TERMS_WITH_TRUTH = (
    "Reach is the share of answers that are one step from a known structure. The last column counts only the "
    "answers that no other operator reaches."
)


def _verdict(result: PoolExpansion) -> list[Block]:
    overall = result.overall
    made = f"{counted(overall.n_analogues, 'analogue')} for {counted(result.n_molecules, 'molecule')}"
    blocks: list[Block] = [
        Text(f"Made {made} within {result.ppm:g} ppm{written_to(result.output)}.", "headline")
    ]
    if overall.dilution is not None:
        blocks.append(
            Text(
                f"With them the molecules have {overall.dilution:.1f} times as many candidates. Have an engine "
                "score them next."
            )
        )
    if overall.reach is not None:
        reach = estimate(overall.reach, result.reach_ci, ".1%")
        blocks.append(
            Text(
                f"Of the answers, {shown(reach)} are one step from a known structure; the bracket is a 95% interval. "
                f"The share of molecules whose answer is a candidate goes from "
                f"{result.coverage_before:.1%} to {result.coverage_after:.1%}."
            )
        )
    elif overall.known_reach is not None:
        advice = "New compounds are harder to reach; give --truth to measure that on your own molecules."
        blocks.append(
            Text(
                f"One step leads to {overall.known_reach:.1%} of the known candidates from another structure. {advice}"
            )
        )
    return blocks


def page(result: PoolExpansion) -> Page:
    has_truth = result.overall.reach is not None
    columns = ["operator", "parents", "analogues", "dilution", "known reach"]
    if has_truth:
        columns += ["reach", "reached by it alone"]

    def row(name: str, of: Yield, sole: float | None) -> list[Cell]:
        cells: list[Cell] = [name, of.n_parents, of.n_analogues, number(of.dilution, ".2f", "x")]
        cells += [number(share, ".1%") for share in (of.known_reach, of.reach, sole)]
        return cells[: len(columns)]

    rows = [row(name, of, of.sole_reach) for name, of in result.operators.items()]
    blocks = [
        *_verdict(result),
        PageTable("Operators", columns, [*rows, row("all", result.overall, None)]),
        Text(f"{_TERMS} {_TERMS_WITH_TRUTH}" if has_truth else _TERMS, "note"),
        *size_blocks({"known structures": result.known, "with analogues": result.expanded}, result.n_masked),
        *window_blocks(result.without_window),
    ]
    return Page.of("Pool expansion", blocks)
