from itertools import groupby
from typing import TYPE_CHECKING

from casmi_spec.core.errors import counted
from casmi_spec.pool.sweeping import PoolSweep, SweepPoint
from casmi_spec.report.page import Block, Cell, Chart, Number, Page, PageTable, Text
from casmi_spec.report.pages.built_pool import size_cells
from casmi_spec.report.pages.common import GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def page(result: PoolSweep) -> Page:
    has_scores = result.channel is not None
    unions = {name: list(points) for name, points in groupby(result.points, lambda point: point.sources)}
    columns = ["ppm", "coverage", "mean n", "median n", "no skill"]
    columns += [f"recall@{result.cutoff}", "MRR", "scored"] * has_scores

    def row(point: SweepPoint) -> list[Cell]:
        return [
            Number(f"{point.ppm:g}"),
            point.coverage,
            *size_cells(point.size),
            point.no_skill_mrr,
            *[point.recall, point.mrr, point.scored] * has_scores,
            "knee" if point.knee else "",
        ]

    knees = [point for point in result.points if point.knee]
    blocks: list[Block] = [
        *(
            Text(
                f"{knee.sources}: the knee is at {knee.ppm:g} ppm (but at least {result.floor_mda:g} mDa), "
                f"with coverage {knee.coverage:.4f} "
                f"and {knee.size.mean:,.1f} candidates a molecule",
                "headline",
            )
            for knee in knees
        ),
        *[Text("No pool gets an answer into the slots, so there is no knee.", "warning")] * (not knees),
        *(
            PageTable(name, [*columns, ""], [row(point) for point in points])
            for name, points in unions.items()
        ),
        Chart("Coverage against pool size", lambda axes: _draw(axes, unions, result)),
        Text(
            f"On {counted(result.n_molecules, 'molecule')}.",
            "note",
        ),
    ]
    if has_scores:
        blocks.append(Text(f"Ranked by {result.channel}; candidates with no score tie for last.", "note"))
    return Page.of("Pool sweep", blocks)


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
    axes.set(xlabel="mean candidates a molecule", ylabel="coverage", ylim=(0, 1.05))
