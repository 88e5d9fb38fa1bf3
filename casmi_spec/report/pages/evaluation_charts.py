"""The figures of the evaluation page."""

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from casmi_spec.evaluation.calibration import Calibration
from casmi_spec.evaluation.evaluate import Evaluation
from casmi_spec.report.page import Chart, signed
from casmi_spec.report.pages.common import BLUE, GREY, ORANGE, mrr_chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def losses(result: Evaluation) -> list[float]:
    """What each of c, r and e takes from a perfect score."""
    return [before - after for before, after in pairwise([1.0, result.c, result.recall, result.mrr])]


def score_charts(result: Evaluation) -> list[Chart]:
    return [
        Chart("What is lost at each step", partial(_draw_losses, result), name="losses"),
        Chart(
            "How often the answer is among the first k guesses", partial(_draw_hits, result), name="hit_at_k"
        ),
    ]


def groups_chart(result: Evaluation) -> Chart:
    groups = {f"{result.by} {label}": (own.mrr, own.ci) for label, own in result.groups.items()}
    return mrr_chart({"all": (result.mrr, result.ci)} | groups)


def reliability_chart(calibration: Calibration) -> Chart:
    return Chart("Predicted against observed", partial(_draw_reliability, calibration), name="calibration")


def _draw_losses(result: Evaluation, axes: "Axes") -> None:
    labels, lost = ["not a candidate\n(c)", "not listed\n(r)", "not first\n(e)", "MRR"], losses(result)
    bottom = [result.c, result.recall, result.mrr, 0]
    bars = axes.bar(labels, [*lost, result.mrr], bottom=bottom, color=[ORANGE, ORANGE, ORANGE, BLUE])
    axes.bar_label(bars, [*(signed(-each) for each in lost), f"{result.mrr:.4f}"], padding=2)
    axes.set_ylim(0, 1.08)


def _draw_hits(result: Evaluation, axes: "Axes") -> None:
    slots = range(1, result.cutoff + 1)
    axes.plot(slots, result.hit_curve, "o-", color=BLUE, markersize=3, label=result.policy[:40])
    axes.axhline(result.c, color=GREY, linestyle="--", linewidth=1, label="among all the candidates")
    axes.set(xlabel="number of guesses (k)", ylabel="share of molecules", ylim=(0, 1.02))
    axes.legend(loc="lower right")


def _draw_reliability(calibration: Calibration, axes: "Axes") -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    bins = calibration.reliability
    axes.plot([b.predicted for b in bins], [b.observed for b in bins], "o-", color=BLUE)
    axes.set(xlabel="predicted probability", ylabel="share that was right")
