from itertools import groupby
from typing import TYPE_CHECKING

from casmi_spec.core.errors import counted
from casmi_spec.pool.sweeping import PoolSweep, SweepPoint
from casmi_spec.report.page import Block, Cell, Chart, Page, PageTable, Text, number
from casmi_spec.report.pages.built_pool import size_cells, window_blocks
from casmi_spec.report.pages.common import GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_TERMS = (
    "A pool is all the structures in one molecule's mass window, and its size is their number. "
    "Coverage is the share of molecules whose pool holds the answer. MRR, the mean reciprocal rank, is the mean of "
    '1 over the answer\'s rank, and "by chance" is the MRR of pools in random order. The best window, marked as '
    "the knee, is the narrowest past which pools grow faster than answers are gained."
)


def _verdict(result: PoolSweep) -> list[Block]:
    knees: list[Block] = [
        Text(
            f"The best mass window for the source {knee.sources} is {knee.ppm:g} ppm (but at least "
            f"{result.floor_mda:g} mDa). It holds the answer for {knee.coverage:.1%} of the molecules, among "
            f"{knee.size.mean:,.1f} candidates on average.",
            "headline",
        )
        for knee in result.points
        if knee.knee
    ]
    if not knees:
        return [
            Text(
                "No answer is found in any window, so none is best. Check the tables of structures.",
                "warning",
            )
        ]
    measured = f"This was measured on {counted(result.n_molecules, 'molecule')}."
    return [
        *knees,
        Text(f"{measured} If their precursors are as accurate as yours, use that --ppm in `pool build`."),
    ]


def page(result: PoolSweep) -> Page:
    unions = {name: list(points) for name, points in groupby(result.points, lambda point: point.sources)}
    columns = ["ppm", "coverage", "mean size", "median size", "by chance"]
    if result.channel is not None:
        columns += [f"recall@{result.cutoff}", "MRR", "scored"]

    def row(point: SweepPoint) -> list[Cell]:
        cells = [number(point.ppm, "g"), point.coverage, *size_cells(point.size), point.no_skill_mrr]
        cells += [point.recall, point.mrr, point.scored]
        return [*cells[: len(columns)], "knee" if point.knee else ""]

    blocks = [
        *_verdict(result),
        *(
            PageTable(name, [*columns, "mark"], [row(point) for point in points])
            for name, points in unions.items()
        ),
        Text(_TERMS, "note"),
    ]
    if result.channel is not None:
        blocks.append(
            Text(
                f"The pools were ranked by {result.channel}. Recall@{result.cutoff} is the share of answers among its "
                f'first {result.cutoff}, and "scored" is the share of candidates that it scored. The others tie '
                "for last place.",
                "note",
            )
        )
    blocks.append(
        Chart("Coverage against pool size", lambda axes: _draw(axes, unions, result), name="coverage")
    )
    return Page.of("Pool sweep", [*blocks, *window_blocks(result.without_window)])


def _draw(axes: "Axes", unions: dict[str, list[SweepPoint]], result: PoolSweep) -> None:
    legend = {}
    for name, points in unions.items():
        size = [point.size.mean for point in points]
        (line,) = axes.plot(size, [point.coverage for point in points], "o-", markersize=4)
        legend[line] = name[:40]
        if result.channel is not None:
            axes.plot(size, [point.recall or 0.0 for point in points], "--", color=line.get_color())
        for point in (point for point in points if point.knee):
            place = point.size.mean, point.coverage
            axes.plot(*place, "o", markersize=11, fillstyle="none", color=line.get_color())
            axes.annotate(f"knee, {point.ppm:g} ppm", place, xytext=(8, -14), textcoords="offset points")
    if result.channel is not None:
        legend[axes.plot([], [], "--", color=GREY)[0]] = f"recall@{result.cutoff}"
    axes.legend(list(legend), list(legend.values()), frameon=False)
    axes.set(xlabel="mean number of candidates in a pool", ylabel="coverage", ylim=(0, 1.05))
