from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.diagnostics.base import Diagnostic
from casmi_spec.evaluation.diagnostics.diagnose import Diagnosis
from casmi_spec.evaluation.diagnostics.redundancy import Redundancy
from casmi_spec.report.page import Block, Chart, Page, PageTable, Text, signed
from casmi_spec.report.pages.common import BLUE, GREY, data_notes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = 8


def page(result: Diagnosis) -> Page:
    headline = Text(f"Diagnosis of {result.policy} on {counted(result.n_molecules, 'molecule')}", "headline")
    return Page.of(
        "Diagnosis",
        [*data_notes(result.data), headline, *_holdout(result), *_channels(result), *_misses(result)],
    )


def _verdict(found: Diagnostic) -> Text:
    return Text(found.verdict, "warning" if found.concern else "good")


def _holdout(result: Diagnosis) -> Iterator[Block]:
    null = result.null
    yield PageTable(
        "Random scores on these pools",
        ["draws", "mean", "closed form", "sd", "99th percentile", f"as best of {null.tried}"],
        [(null.draws, null.mean, null.closed_form, null.sd, null.p99, null.p99_adjusted)],
    )
    yield from (_verdict(null), _verdict(result.mock_witness))
    yield PageTable(
        "The answer's place in the rows (0 first, 1 last)",
        ["channel", "among", "answers", "place", "p"],
        [(name, own.among, own.n, own.position, own.p) for name, own in result.row_order.channels.items()],
    )
    yield _verdict(result.row_order)


def _channels(result: Diagnosis) -> Iterator[Block]:
    yield PageTable(
        "The channels most alike",
        ["", "", "error correlation", "score correlation"],
        [
            (*pair.channels, pair.error_correlation, pair.score_correlation)
            for pair in result.witnesses.pairs[:_SHOWN]
        ],
    )
    yield _verdict(result.witnesses)
    yield PageTable(
        "What each channel adds",
        ["channel", "cost of leaving it out", "floor", "coverage gain", "oracle gain"],
        [
            (name, signed(own.cost), own.floor, own.coverage_gain, own.oracle_gain)
            for name, own in result.admission.channels.items()
        ],
    )
    yield _verdict(result.admission)
    yield PageTable(
        "Rank correlation of score with being right",
        ["channel", "within molecules", "pooled"],
        [(name, own.within, own.pooled) for name, own in result.confidence.channels.items()],
    )
    yield PageTable(
        "Accuracy by first-pass confidence",
        ["confidence", "n", "mean", "slot 1 right"],
        [
            (f"{band.low:g} to {band.high:g}", band.n, band.confidence, band.accuracy)
            for band in result.confidence.bands
        ],
    )
    yield from (_verdict(result.confidence), _verdict(result.dud_effect))
    yield Chart("Correlation of reciprocal ranks", partial(_draw_matrix, result.witnesses))
    yield Chart("Risk against coverage", partial(_draw_risk, result.confidence.risk_by_coverage))


def _misses(result: Diagnosis) -> Iterator[Block]:
    by_mass = {"all": result.pool_size.bands} | result.pool_size.by_mass
    yield PageTable(
        "By pool size, where the truth is in the pool",
        ["mass", "candidates", "n", "MRR", "no skill"],
        [
            (mass, band.sizes, band.n, band.mrr, band.no_skill)
            for mass, bands in by_mass.items()
            for band in bands
        ],
    )
    yield _verdict(result.pool_size)
    yield PageTable(
        "Misses inside the pool, by column",
        ["sensor", "column", "worst value", "n", "missed", "elsewhere", "p"],
        [
            (t.sensor, t.column, t.worst, t.n, t.miss_rate, t.miss_rate_elsewhere, t.p)
            for t in result.sensor_failure.tests[:_SHOWN]
        ],
    )
    yield _verdict(result.sensor_failure)


def _draw_matrix(witnesses: Redundancy, axes: "Axes") -> None:
    names = witnesses.channels
    matrix = np.eye(len(names))
    for pair in witnesses.pairs:
        first, second = map(names.index, pair.channels)
        matrix[first, second] = matrix[second, first] = (
            np.nan if pair.error_correlation is None else pair.error_correlation
        )
    axes.imshow(matrix, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(matrix if len(names) <= 12 else np.zeros((0, 0))):
        axes.text(
            column,
            row,
            f"{value:.2f}",
            ha="center",
            va="center",
            color="white" if abs(value) > 0.6 else "black",
        )
    labels = [name[:20] for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=30, ha="right")
    axes.set_yticks(range(len(names)), labels)


def _draw_risk(points: list[tuple[float, float]], axes: "Axes") -> None:
    axes.plot([answered for answered, _ in points], [risk for _, risk in points], "o-", color=BLUE)
    axes.axhline(points[-1][1], color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel="share answered, most confident first", ylabel="share wrong in slot 1", ylim=(0, None))
