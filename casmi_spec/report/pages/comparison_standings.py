"""The tables of a comparison that have one row for each entry, and the figures that go with them."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.comparison import Comparison, Entry
from casmi_spec.evaluation.standings import EntryScores
from casmi_spec.report.page import Block, Cell, Chart, PageTable, Text, estimate, number
from casmi_spec.report.pages.common import label_of, mrr_chart, mrr_note
from casmi_spec.report.pages.study_notes import cases

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which readers with any kind of colour vision can tell apart.
_COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^v<>PX"
_METHODS = {
    "RRF": "RRF, or reciprocal rank fusion, adds up 1 / (k + rank) over the engines.",
    "weighted RRF": "Weighted RRF gives the better engines more weight.",
    "Borda": "Borda adds up the ranks.",
    "z-sum": "A z-sum adds up how far a candidate's score stands out in each list.",
    "CombMNZ": "CombMNZ adds up scaled scores, and multiplies by the number of engines that list the candidate.",
    "calibrated merge": "The calibrated merge turns each engine's score into a probability of its own.",
    "posterior": "The posterior weighs all the engines together to give one probability.",
}
_LINES = {"policy": "-", "channel": "--", "submission": ":"}


def best_first(result: Comparison) -> list[Entry]:
    return sorted(result.entries, key=lambda entry: -entry.mrr)


def marks(result: Comparison) -> dict[str, str]:
    """A letter for each entry, best first."""
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    return dict(zip((entry.name for entry in best_first(result)), letters, strict=False))


def _columns(result: Comparison) -> list[str]:
    return ["mark", "entry", "MRR", *(f"top-{k}" for k in result.entries[0].hit_at), "beats"]


def _rows(result: Comparison, entries: Sequence[EntryScores]) -> Iterator[list[Cell]]:
    mark = marks(result)
    for entry in sorted(entries, key=lambda entry: -entry.mrr):
        hits = (estimate(hit.rate, hit.ci) for hit in entry.hit_at.values())
        beaten = " ".join(letter for name, letter in mark.items() if name in entry.beats)
        yield [mark[entry.name], entry.name, estimate(entry.mrr, entry.ci), *hits, beaten or None]


def overall_blocks(result: Comparison) -> Iterator[Block]:
    title = f"On all {cases(result.n_molecules, result.masked)}"
    rows = zip(_rows(result, result.entries), best_first(result), strict=True)
    yield PageTable(
        title, [*_columns(result), "answered"], [[*row, e.n_answered] for row, e in rows], name="entries"
    )
    yield Text("An entry is one engine, a policy that combines engines, or a submission.", "note")
    policies = {entry.name for entry in result.entries if entry.kind == "policy"}
    if methods := [meaning for name, meaning in _METHODS.items() if name in policies]:
        yield Text(" ".join(methods), "note")
    yield mrr_note(result.cutoff)
    yield Text(
        "Top-k is the share of molecules whose answer is among the first k guesses. Each bracket is a 95% interval, "
        "which is the range in which the figure would probably lie on many more molecules like these. Each entry "
        'has a letter as its mark, and "beats" lists the entries whose MRR is lower by more than chance explains. '
        "An entry has answered a molecule if it gave any guess, and it scores 0 on the rest.",
        "note",
    )
    if result.over_ties:
        yield Text(
            "Where scores are tied, each figure is the mean over every order of the tied candidates.", "note"
        )
    yield from _answered(result)
    yield Chart(
        "The share of answers among the first k guesses", partial(_draw_hits, result), "hit_at_k", (6.5, 3.6)
    )
    yield mrr_chart({entry.name: (entry.mrr, entry.ci) for entry in best_first(result)})
    yield _hit_curves(result)


def _answered(result: Comparison) -> Iterator[Block]:
    if not (common := result.answered_by_all):
        return
    if common.n_molecules == result.n_molecules:
        yield Text("Every engine answered every molecule.")
        return
    if not common.n_molecules:
        yield Text("No molecule was answered by every engine.", "warning")
    title = f"On the {counted(common.n_molecules, 'molecule')} that every engine answered"
    yield PageTable(title, _columns(result), list(_rows(result, common.entries)), name="answered_by_all")


def group_blocks(result: Comparison) -> Iterator[Block]:
    if not result.by:
        return
    yield Text(f"By {result.by}", "heading")
    if result.by_is_computed:
        yield Text(
            "The groups are made from each molecule's answer. A mass is monoisotopic and in Da, and natural-product "
            "likeness runs from about -5 for synthetic compounds to 5 for natural ones.",
            "note",
        )
    rows = [
        [label, group.n_molecules, *row]
        for label, group in result.groups.items()
        for row in _rows(result, group.entries)
    ]
    yield PageTable("", [result.by, "molecules", *_columns(result)], rows, name="groups")
    yield Text(
        "Each group is tested on its own, so among many groups a few entries will beat others by chance.",
        "note",
    )
    yield from _forecasts(result)


def _forecasts(result: Comparison) -> Iterator[Block]:
    if not (forecast := result.entries[0].forecast):
        return
    if forecast.unmeasured:
        yield Text(
            f"Class {' and '.join(forecast.unmeasured)} has no molecule here, so there is no forecast.",
            "warning",
        )
    elif not result.masked:
        shares = " / ".join(f"{share:.0%}" for share in forecast.class_prior)
        yield PageTable(
            f"The MRR to expect if the classes' shares are {shares}",
            ["entry", "forecast"],
            [(e.name, estimate(e.forecast.value, e.forecast.ci)) for e in best_first(result) if e.forecast],
            name="forecasts",
        )


def _hit_curves(result: Comparison) -> PageTable:
    entries = best_first(result)
    rows = [[k + 1, *(number(entry.hit_curve[k], ".3f") for entry in entries)] for k in range(result.cutoff)]
    columns = ["k", *(entry.name for entry in entries)]
    return PageTable(
        "The numbers behind the figure of the first k guesses", columns, rows, folded=True, name="hit_at_k"
    )


def _draw_hits(result: Comparison, axes: "Axes") -> None:
    entries, slots = best_first(result), range(1, result.cutoff + 1)
    lines = [
        axes.plot(
            slots, entry.hit_curve, _LINES[entry.kind], color=colour, marker=marker, markersize=3, lw=1.2
        )[0]
        for entry, colour, marker in zip(entries, cycle(_COLOURS), cycle(_MARKERS))
    ]
    axes.set(xlabel="number of guesses (k)", ylabel="share of molecules (top-k)", ylim=(0, 1.02))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    names = [label_of(entry.name) for entry in entries]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(names) // 17)
