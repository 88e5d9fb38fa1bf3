from collections.abc import Iterator

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.compare import Comparison
from casmi_spec.report.page import Block, Number, Page, PageTable, Text, signed, span
from casmi_spec.report.pages.common import data_notes, interval_chart


def page(result: Comparison) -> Page:
    return Page.of("Comparison", [*_overall(result), *_by_class(result), *_plan(result), *_verdicts(result)])


def _overall(result: Comparison) -> Iterator[Block]:
    yield from data_notes(result.data)
    yield PageTable(
        f"On {counted(result.n_molecules, 'molecule')}",
        ["entry", "MRR", "95% interval", "expected over ties"],
        [(entry.name, entry.mrr, span(entry.ci), entry.expected_over_ties) for entry in result.entries],
    )
    yield PageTable(
        "Differences, later minus earlier",
        ["later", "earlier", "delta", "95% interval", "p", "won", "tied", "lost", "detectable"],
        [
            (
                p.later,
                p.earlier,
                signed(p.delta),
                span(p.ci, "+"),
                p.p,
                p.wins,
                p.ties,
                p.losses,
                p.detectable,
            )
            for p in result.pairs
        ],
    )
    yield interval_chart(
        "MRR with 95% intervals", "MRR", {e.name: (e.mrr, e.ci) for e in result.entries}, None
    )
    first = result.entries[0].name
    against = {pair.later: (pair.delta, pair.ci) for pair in result.pairs if pair.earlier == first}
    yield interval_chart(f"Paired differences from {first}", "difference in MRR", against, 0)


def _by_class(result: Comparison) -> Iterator[Block]:
    rows = []
    for pair in result.pairs:
        if by_class := pair.by_class:
            for label, own in by_class.classes.items():
                turn = by_class.winner_changes_at.get(label)
                notes = ["harmed"] * own.harmed + (
                    [] if turn is None else [f"the winner changes at a share of {turn:.2f}"]
                )
                rows.append(
                    (pair.later, pair.earlier, label, signed(own.delta), span(own.ci, "+"), "; ".join(notes))
                )
            if by_class.blend.value is not None:
                share = by_class.later_wins_share_of_mixes
                note = "" if share is None else f"the later wins {share:.0%} of all mixes"
                rows.append(
                    (
                        pair.later,
                        pair.earlier,
                        "blend",
                        signed(by_class.blend.value),
                        span(by_class.blend.ci, "+"),
                        note,
                    )
                )
    yield PageTable("By class", ["later", "earlier", "class", "delta", "95% interval", ""], rows)
    forecast = result.entries[0].forecast
    if forecast and forecast.unmeasured:
        yield Text(
            f"Class {' and '.join(forecast.unmeasured)} has no molecule here, so there is no blend.",
            "warning",
        )


def _plan(result: Comparison) -> Iterator[Block]:
    if selection := result.selection:
        yield Text(
            f"Picked by the registered criterion ({selection.criterion}): {', '.join(selection.picks) or 'none'}."
        )
        yield from (
            Text(f"Departure from the registration: {each}.", "error") for each in selection.departures
        )
    if board := result.leaderboard:
        yield PageTable(
            "Leaderboard",
            ["entry", "score", "forecast", "standard error", ""],
            [
                (name, own.score, own.forecast, own.standard_error, "gross failure" * own.gross_failure)
                for name, own in board.standings.items()
            ],
        )
        yield PageTable(
            "Class shares, updated by the leaderboard",
            ["class", "prior", "updated", "95% interval"],
            [
                (Number(label), own.prior, own.updated, span(own.ci))
                for label, own in (board.class_shares or {}).items()
            ],
        )
        yield Text(board.verdict)


def _verdicts(result: Comparison) -> Iterator[Block]:
    if not result.passed:
        yield from (
            Text(f"Regression: {each}", "error") for each in result.regressions if each != result.verdict
        )
    yield Text(result.verdict, "headline" if result.passed else "error")
