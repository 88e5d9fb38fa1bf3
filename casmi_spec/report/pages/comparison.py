from collections.abc import Iterator

from casmi_spec.evaluation.comparison import Comparison
from casmi_spec.report.page import Block, Page, PageTable, Text, span
from casmi_spec.report.pages.common import CLASS_NOTE, data_notes
from casmi_spec.report.pages.comparison_pairs import pair_blocks
from casmi_spec.report.pages.comparison_standings import best_first, group_blocks, overall_blocks
from casmi_spec.report.pages.study_notes import masks_note, reversed_notes


def page(result: Comparison) -> Page:
    return Page.of(
        "Comparison",
        [
            *_verdict(result),
            *overall_blocks(result),
            *pair_blocks(result),
            *group_blocks(result),
            *_plan(result),
        ],
    )


def _verdict(result: Comparison) -> Iterator[Block]:
    yield Text(result.verdict, "headline" if result.passed else "error")
    if not result.passed:
        yield from (
            Text(f"Regression: {each}", "error") for each in result.regressions if each != result.verdict
        )
    if selection := result.selection:
        yield from (
            Text(f"Departure from the registration: {each}.", "error") for each in selection.departures
        )
        picks = ", ".join(selection.picks) or "none"
        yield Text(f"Picked by the registered criterion ({selection.criterion}): {picks}.")
    yield Text(_next_step(result))
    yield from _exceptions(result)
    yield from data_notes(result.data)
    yield from reversed_notes(result.reversed_channels)
    if forecast := result.entries[0].forecast:
        yield masks_note(forecast.class_prior) if result.masked else CLASS_NOTE


def _exceptions(result: Comparison) -> Iterator[Text]:
    best = best_first(result)[0].name
    for label, group in result.groups.items():
        if winners := [entry.name for entry in group.entries if best in entry.beats]:
            among = f"Among the molecules whose {result.by} is {label}"
            yield Text(f"{among}, {best} is beaten by {', '.join(winners)}.", "warning")


def _next_step(result: Comparison) -> str:
    best = best_first(result)[0]
    if len(best.beats) == len(result.entries) - 1:
        check = " Run `casmi-spec diagnose` to check that the test was fair." if result.data else ""
        return f"Prefer {best.name} for molecules like these.{check}"
    return (
        "Among entries that cannot be told apart, choose on other grounds, or compare them on more molecules."
    )


def _plan(result: Comparison) -> Iterator[Block]:
    if not (board := result.leaderboard):
        return
    yield from (Text("The leaderboard", "heading"), Text(board.verdict))
    yield PageTable(
        "Each entry's score there, beside the forecast from these molecules",
        ["entry", "score", "forecast", "standard error", "gross failure"],
        [
            (name, own.score, own.forecast, own.standard_error, own.gross_failure)
            for name, own in board.standings.items()
        ],
        name="leaderboard",
    )
    yield Text(
        "The standard error is how far a score typically lies from its forecast by chance. A gross failure is a "
        "score more than three standard errors below its forecast.",
        "note",
    )
    yield PageTable(
        "The share of each class, before and after the leaderboard's scores are taken into account",
        ["class", "prior", "updated", "95% interval"],
        [(label, own.prior, own.updated, span(own.ci)) for label, own in (board.class_shares or {}).items()],
        name="class_shares",
    )
