from collections.abc import Iterator

from casmi_spec.baselines.result import Baseline
from casmi_spec.core.errors import counted, examples
from casmi_spec.report.page import Block, Cell, Page, PageTable, Text

_MEANINGS = {
    "library": "similarity to a library spectrum of the same precursor",
    "neighbours": "likeness to library structures that have similar spectra",
    "fragments": "share of the spectrum that pieces of the candidate explain",
    "analog": "as neighbours, for structures one reaction step from a known one",
    "analog_fragments": "as fragments, for those same analogues",
}


def _verdict(result: Baseline) -> Iterator[Block]:
    place = "" if result.output is None else f" The scores are in {result.output}."
    molecules = counted(result.n_molecules, "molecule")
    if "candidates" not in result.runs:
        yield Text(f"Scored {molecules} under the masks of the three novelty classes.{place}", "headline")
        if result.paths:
            *runs, truth = result.paths
            yield Text(f"For a forecast, run `casmi-spec evaluate --masks {' '.join(runs)} --truth {truth}`.")
        yield Text(
            "A class says how new a molecule is, and a mask hides what a molecule of that class would lack. "
            "In class 1 the library has lost only the query spectra. In class 2 it has lost every spectrum of the "
            "answers, and in class 3 the answers are also gone from the structures.",
            "note",
        )
        return
    found = result.runs["candidates"].n_molecules
    yield Text(f"Found candidates for {found:,} of {molecules}.{place}", "headline")
    if found and result.output:
        yield Text(
            f"To rank them in one table, run `casmi-spec annotate {result.output} -o annotations.xlsx`."
        )
    if found < result.n_molecules:
        yield Text(
            f"The table has no row for {counted(result.n_molecules - found, 'molecule')}, for which no structure was "
            "found. Check the adducts, widen --ppm, give more --structures, or add --expand.",
            "note" if found else "warning",
        )
    if result.library and "library" not in result.runs["candidates"].channels:
        yield Text(
            "The library has no match for any query: no spectrum of the same precursor shares a peak.", "note"
        )


def _cautions(result: Baseline) -> Iterator[Block]:
    if result.n_without_adduct:
        yield Text(
            f"No adduct is named in {result.n_without_adduct:,} of the query spectra. Where --adduct does not give it, "
            "each common adduct of the ion mode was tried, and the scores under adducts other than [M+H]+ and "
            "[M-H]- were halved. If you know the adducts, name them to get shorter and better lists.",
            "note",
        )
    for name, run in result.runs.items():
        if run.cut_off:
            where = "" if name == "candidates" else f" in {name}"
            yield Text(
                f"The fragmenter reached its budget for {counted(run.n_cut_off, 'molecule')}{where} "
                f"({examples(run.cut_off)}), and left {counted(sum(run.cut_off.values()), 'candidate')} without a "
                "fragment score. Raise --budget to score them.",
                "warning",
            )


def page(result: Baseline) -> Page:
    channels: list[list[Cell]] = [
        ["" if name == "candidates" else name, channel, size.n_molecules, size.n_candidates, meaning]
        for name, run in result.runs.items()
        for channel, meaning in _MEANINGS.items()
        if (size := run.channels.get(channel))
    ]
    files = {"queries": result.queries} | ({"library": result.library.spectra} if result.library else {})
    skipped: list[list[Cell]] = [
        [name, each.count, each.reason, each.first]
        for name, counts in files.items()
        for each in counts.skipped
    ]
    blocks = [
        *_verdict(result),
        *_cautions(result),
        PageTable(
            "Channels, each of which is one way to score candidates",
            ["run", "channel", "molecules", "candidates", "score"],
            channels,
            name="channels",
        ),
        PageTable(
            "Spectra",
            ["input", "used", "skipped"],
            [[name, each.n_used, each.n_skipped] for name, each in files.items()],
        ),
        PageTable("Skipped spectra", ["input", "spectra", "they have", "the first is at"], skipped),
    ]
    return Page.of("Baseline channels", blocks)
