"""Blocks that several pages share."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from casmi_spec.core.errors import counted
from casmi_spec.core.results import Interval
from casmi_spec.report.page import Chart, Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from casmi_spec.data.resolve import DataSummary

BLUE, ORANGE, GREY = "#2563a8", "#d9822b", "#8a94a0"
CLASS_NOTE = Text(
    "A class says how new a molecule is. Class 1 has reference spectra in a library, class 2 is a known structure "
    "without them, and class 3 is in no database.",
    "note",
)
MCES_NOTE = (
    "The MCES distance (from the maximum common edge subgraph) counts the bonds that two structures do not share, "
    "and counts a double bond as two."
)
ROLE_NOTE = (
    "An engine's role says whether it searches a library of measured spectra, searches a database of known "
    "structures, or makes new structures (expansion)."
)
POLICY_NOTE = Text(
    "A channel is one engine's scored candidates. A policy combines the channels into one list of guesses for each "
    "molecule.",
    "note",
)


def mrr_note(cutoff: int) -> Text:
    return Text(
        "MRR is the mean reciprocal rank: a molecule scores 1 if its first guess is right, 1/2 if its second is, "
        f"and so on, or 0 if none of its first {cutoff} is.",
        "note",
    )


def data_notes(data: "DataSummary | None") -> Iterator[Text]:
    if data is None:
        return
    if data.simulated_example:
        yield Text(
            "This is the bundled example. Its scores are simulated, so these figures say nothing about any real "
            "engine or policy. Give `--candidates` and `--truth` to use your own data.",
            "warning",
        )
    yield from (Text(f"{sentence.rstrip('.')}.", "note") for sentence in data.columns_read)
    if data.rows_past_depth:
        unread = counted(data.rows_past_depth, "candidate row")
        yield Text(
            f"The policy reads only the top of each engine's list. Over all molecules, that left {unread} unread.",
            "note",
        )
    left_out = {
        "with no score": data.rows_without_score,
        "with no usable structure": data.rows_without_structure,
        "of other molecules": data.rows_of_other_molecules,
    }
    if any(left_out.values()):
        listed = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items() if count)
        yield Text(f"Some of the {counted(data.n_rows, 'candidate row')} were left out: {listed}.", "warning")
    if data.molecules_without_candidates:
        yield Text(
            f"There is no candidate at all for {counted(data.molecules_without_candidates, 'molecule')}.",
            "warning",
        )


def label_of(name: str) -> str:
    """A name that fits in a figure. A long one is often a path, so its end is kept."""
    return name if len(name) <= 30 else f"...{name[-27:]}"


def mrr_chart(values: Mapping[str, tuple[float, Interval]]) -> Chart:
    def draw(axes: "Axes") -> None:
        for row, (value, (low, high)) in enumerate(values.values()):
            axes.plot([low, high], [row, row], color=BLUE, linewidth=2)
            axes.plot([value], [row], "o", color=BLUE)
        axes.set_yticks(range(len(values)), [label_of(name) for name in values])
        axes.set(xlabel="MRR", ylim=(len(values) - 0.5, -0.5))

    return Chart("MRR with its 95% interval", draw, "mrr", (4.7, 0.9 + 0.22 * len(values)))
