"""The figures of the diagnosis page."""

from typing import TYPE_CHECKING

import numpy as np

from casmi_spec.evaluation.diagnostics.redundancy import Redundancy
from casmi_spec.report.pages.common import BLUE, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 12


def draw_matrix(redundancy: Redundancy, axes: "Axes") -> None:
    names = redundancy.channels
    matrix = np.eye(len(names))
    for pair in redundancy.pairs:
        first, second = map(names.index, pair.channels)
        matrix[first, second] = matrix[second, first] = (
            np.nan if pair.error_correlation is None else pair.error_correlation
        )
    axes.imshow(matrix, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(matrix if len(names) <= _MOST_LABELS else np.zeros((0, 0))):
        axes.text(
            column,
            row,
            f"{value:.2f}",
            ha="center",
            va="center",
            color="white" if abs(value) > 0.6 else "black",
        )
    ticks = range(0, len(names), -(-len(names) // _MOST_LABELS))
    labels = [names[at][:20] for at in ticks]
    axes.set_xticks(ticks, labels, rotation=30, ha="right")
    axes.set_yticks(ticks, labels)


def draw_risk(points: list[tuple[float, float]], axes: "Axes") -> None:
    axes.plot([answered for answered, _ in points], [risk for _, risk in points], "o-", color=BLUE)
    axes.axhline(points[-1][1], color=GREY, linestyle="--", linewidth=1)
    axes.set(
        xlabel="share answered, most confident first", ylabel="share of first guesses wrong", ylim=(0, None)
    )
