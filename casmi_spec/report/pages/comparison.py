from collections.abc import Iterator

from casmi_spec.evaluation.comparison import Comparison
from casmi_spec.report.page import Block, Page, PageTable, Text, span
from casmi_spec.report.pages.common import data_notes
from casmi_spec.report.pages.comparison_pairs import pair_blocks
from casmi_spec.report.pages.comparison_standings import best_first, group_blocks, overall_blocks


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
    if result.reversed_channels:
        yield Text(
            f"The scores of {', '.join(result.reversed_channels)} do far worse than chance, so they are probably "
            "read the wrong way round. Correct `lower_is_better` before you use these figures.",
            "warning",
        )


def _exceptions(result: Comparison) -> Iterator[Text]:
    best = best_first(result)[0].name
    for label, group in result.groups.items():
        if winners := [entry.name for entry in group.entries if best in entry.beats]:
            yield Text(f"Where {result.by} is {label}, {best} is beaten by {', '.join(winners)}.", "warning")


def _next_step(result: Comparison) -> str:
    best = best_first(result)[0]
    if len(best.beats) == len(result.entries) - 1:
        return f"Prefer {best.name} for molecules like these. `casmi-spec diagnose` checks that the test was fair."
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
    yield Text("A gross failure is a score more than three standard errors below its forecast.", "note")
    yield PageTable(
        "The share of each class, before and after the leaderboard's scores are taken into account",
        ["class", "prior", "updated", "95% interval"],
        [(label, own.prior, own.updated, span(own.ci)) for label, own in (board.class_shares or {}).items()],
        name="class_shares",
    )
