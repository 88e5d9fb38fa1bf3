from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.calibration import Calibration
from casmi_spec.evaluation.evaluate import Evaluation, Miss
from casmi_spec.report.page import Block, Chart, Gallery, Page, PageTable, StructurePair, Text, signed, span
from casmi_spec.report.pages.common import BLUE, GREY, ORANGE, data_notes, interval_chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEANINGS = {"c": "the truth is in the pool", "r": "then it gets a slot", "e": "then its 1/rank"}
_ADVICE = {
    "c": "coverage binds: a wider pool has more to gain than better ranking",
    "r": "recall binds: the truth is in the pool but too often gets no slot",
    "e": "order binds: the truth gets a slot, and better ranking has the most to gain",
}


def page(result: Evaluation) -> Page:
    blocks = [*_headline(result), *_charts(result), *_channels(result), *_groups(result), *_rules(result)]
    misses = [_pair(miss) for miss in result.worst_misses]
    ranks = PageTable("Ranks", ["molecule_id", "rank"], list((result.ranks or {}).items()))
    return Page.of(f"Evaluation of {result.policy}", [*blocks, Gallery("Worst misses", misses), ranks])


def _pair(miss: Miss) -> StructurePair:
    fate = f"rank {miss.rank}" if miss.rank else "no slot" if miss.in_pool else "not in the pool"
    return StructurePair(f"{miss.molecule_id}: {fate}", ("truth", "slot 1"), (miss.truth, miss.guess))


def _headline(result: Evaluation) -> Iterator[Block]:
    yield from data_notes(result.data)
    yield Text(
        f"{result.policy}: MRR@{result.cutoff} {result.mrr:.4f} (95% interval {span(result.ci)})", "headline"
    )
    fitting = (
        f"cross-fitted in {result.folds} folds by true structure"
        if result.folds
        else "with nothing fitted on them"
    )
    ties = f"Over ties: {span((result.ties.worst, result.ties.best))}, expected {result.ties.expected:.4f}."
    yield Text(
        f"{counted(result.n_molecules, 'molecule')}, {fitting}. No skill would score {result.no_skill:.4f}. "
        + (ties if result.ties.worst < result.ties.best else "No tie affects it.")
    )
    yield PageTable(
        "Where the score goes: MRR = c x r x e",
        ["term", "", "value", "headroom"],
        [
            (term, _MEANINGS[term], getattr(result, term), signed(gain))
            for term, gain in result.headroom.items()
        ],
    )
    gated = f" Before the gates, c is {result.c_before_gates:.4f}." * (result.c_before_gates != result.c)
    advice = _ADVICE[result.binding] if result.headroom[result.binding] else "nothing is lost"
    yield Text(f"{advice.capitalize()}.{gated}")


def _channels(result: Evaluation) -> Iterator[Block]:
    yield PageTable(
        "Each channel alone",
        ["channel", "role", "MRR", "over ties", f"recall@{result.cutoff}", "c"],
        [
            (
                name,
                result.roles[name],
                alone.mrr,
                span((alone.ties.worst, alone.ties.best)),
                alone.recall,
                alone.c,
            )
            for name, alone in sorted(result.channels.items(), key=lambda item: -item[1].mrr)
        ],
    )


def _groups(result: Evaluation) -> Iterator[Block]:
    yield PageTable(
        f"By {result.by}",
        [result.by or "", "n", "MRR", "95% interval", "c", "r", "e", "binds", "no skill"],
        [
            (label, own.n_molecules, own.mrr, span(own.ci), own.c, own.r, own.e, own.binding, own.no_skill)
            for label, own in result.groups.items()
        ],
    )
    if result.groups:
        yield PageTable(
            f"Each channel's MRR by {result.by}",
            [result.by or "", *result.channels],
            [
                (label, *(alone.mrr for alone in own.channels.values()))
                for label, own in result.groups.items()
            ],
        )
    if forecast := result.forecast:
        prior = " / ".join(f"{share:.2f}" for share in forecast.class_prior)
        if forecast.value is None:
            yield Text(
                f"No forecast: class {' and '.join(forecast.unmeasured)} has no molecule here.", "warning"
            )
        else:
            yield Text(f"Forecast for a class mix of {prior}: {forecast.value:.4f} ({span(forecast.ci)}).")


def _rules(result: Evaluation) -> Iterator[Block]:
    notes = {"fired": "", "never-fired": "never fired", "channel-absent": "channel absent: {}"}
    yield PageTable(
        "Rules",
        ["rule", "fired", "won", "lost", "MRR without it", ""],
        [
            (
                rule.name,
                rule.fired,
                rule.won,
                rule.lost,
                rule.mrr_without,
                notes[rule.status].format(", ".join(rule.absent)),
            )
            for rule in result.rules
        ],
    )
    if calibration := result.calibration:
        yield PageTable(
            "Calibration, out of fold",
            ["probability", "guesses", "predicted", "observed"],
            [(f"{b.low:g} to {b.high:g}", b.n, b.predicted, b.observed) for b in calibration.reliability],
        )
        yield Text(
            f"Expected MRR {calibration.expected_mrr:.4f}, realised {calibration.realised_mrr:.4f}. Brier score of "
            f"slot 1: {calibration.brier:.4f} (a constant would get {calibration.brier_no_skill:.4f})."
        )


def _charts(result: Evaluation) -> Iterator[Chart]:
    yield Chart("Where the score goes", partial(_draw_losses, result))
    yield Chart("hit@k", partial(_draw_hits, result))
    values = {"all": (result.mrr, result.ci)} | {
        f"{result.by} {k}": (v.mrr, v.ci) for k, v in result.groups.items()
    }
    yield interval_chart("MRR with 95% intervals", "MRR (dashed: no skill, overall)", values, result.no_skill)
    if result.calibration:
        yield Chart("Calibration, out of fold", partial(_draw_reliability, result.calibration))


def _draw_losses(result: Evaluation, axes: "Axes") -> None:
    kept = [1.0, result.c, result.recall, result.mrr]
    labels = ["not in pool\n(c)", "no slot\n(r)", "not first\n(e)", "MRR"]
    heights = [kept[0] - kept[1], kept[1] - kept[2], kept[2] - kept[3], result.mrr]
    bars = axes.bar(labels, heights, bottom=[*kept[1:], 0], color=[ORANGE] * 3 + [BLUE])
    axes.bar_label(bars, [f"-{height:.3f}" for height in heights[:3]] + [f"{result.mrr:.3f}"], padding=2)
    axes.set_ylim(0, 1.08)


def _draw_hits(result: Evaluation, axes: "Axes") -> None:
    axes.plot(
        range(1, result.cutoff + 1),
        result.hit_curve,
        "o-",
        color=BLUE,
        markersize=3,
        label=result.policy[:40],
    )
    axes.axhline(result.c, color=GREY, linestyle="--", linewidth=1, label="in the pool")
    axes.set(xlabel="k", ylabel="share of molecules", ylim=(0, 1.02))
    axes.legend(loc="lower right")


def _draw_reliability(calibration: Calibration, axes: "Axes") -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    bins = calibration.reliability
    axes.plot([b.predicted for b in bins], [b.observed for b in bins], "o-", color=BLUE)
    axes.set(xlabel="predicted probability", ylabel="share that was right")
