"""The differences between a comparison's entries."""

from collections.abc import Iterator

from casmi_spec.evaluation.comparison import Comparison
from casmi_spec.evaluation.pairs import ByClass
from casmi_spec.report.page import Block, Cell, Number, PageTable, Text, p_value, signed, span
from casmi_spec.report.pages.comparison_standings import marks


def pair_blocks(result: Comparison) -> Iterator[Block]:
    many = len(result.pairs) > 1
    yield Text("Differences in MRR", "heading")
    if many:
        yield _matrix(result)
        yield Text(
            "A star marks a difference that chance would hardly explain: its p-value is below 0.05, after a "
            f"correction for testing {len(result.pairs)} pairs.",
            "note",
        )
    yield PageTable(
        "Every pair, as the later entry minus the earlier" if many else "",
        ["later", "earlier", "difference", "95% interval", "p", "won", "tied", "lost", "detectable"],
        [
            (
                p.later,
                p.earlier,
                signed(p.delta),
                span(p.ci, "+"),
                p_value(p.p),
                p.wins,
                p.ties,
                p.losses,
                p.detectable,
            )
            for p in result.pairs
        ],
        folded=many,
        name="pairs",
        note="Entries are earlier or later in the order in which you gave them, and each difference is the later "
        "entry's MRR minus the earlier one's. The p-value is how often chance alone would give so large a "
        "difference, corrected for the number of pairs. The later entry won the molecules on which it scores "
        "higher, and lost those on which it scores lower. The detectable difference is the smallest that a test on "
        "this many molecules would find 4 times in 5.",
    )
    yield PageTable(
        "The differences in each class",
        ["later", "earlier", "class", "difference", "95% interval", "note"],
        [
            (p.later, p.earlier, *row)
            for p in result.pairs
            if p.by_class
            for row in _by_class(p.later, p.by_class)
        ],
        folded=many,
        name="pairs_by_class",
    )


def _matrix(result: Comparison) -> PageTable:
    cells: dict[tuple[str, str], Number] = {}
    for pair in result.pairs:
        # The space keeps the digits of a column in line.
        star = "*" if pair.significant else "\N{NO-BREAK SPACE}"
        cells[pair.later, pair.earlier] = Number(f"{pair.delta:+.3f}{star}", pair.delta)
        cells[pair.earlier, pair.later] = Number(f"{-pair.delta:+.3f}{star}", -pair.delta)
    mark = marks(result)
    return PageTable(
        "Each row's entry minus each column's",
        ["mark", "entry", *mark.values()],
        [[letter, row, *(cells.get((row, column), "") for column in mark)] for row, letter in mark.items()],
        name="matrix",
    )


def _by_class(later: str, by_class: ByClass) -> Iterator[tuple[Cell, ...]]:
    for label, own in by_class.classes.items():
        notes = [f"{later} is worse in this class."] if own.harmed else []
        if (turn := by_class.winner_changes_at.get(label)) is not None:
            notes.append(f"The overall winner would change if this class were {turn:.0%} of the molecules.")
        yield label, signed(own.delta), span(own.ci, "+"), " ".join(notes)
    if by_class.blend.value is not None:
        share = by_class.later_wins_share_of_mixes
        note = ""
        if share is not None:
            note = (
                f"A test may mix the classes in any proportions, and {later} is ahead in {share:.0%} of them."
            )
        yield "all, by their shares", signed(by_class.blend.value), span(by_class.blend.ci, "+"), note
