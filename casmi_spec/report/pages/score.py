from collections.abc import Iterator

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.score import Score
from casmi_spec.report.page import Block, Cell, Page, PageTable, Text, span
from casmi_spec.report.pages.common import MCES_NOTE, mrr_note

_DRAWN = {"structures": "the true structures", "rows": "the rows of the truth"}


def page(result: Score) -> Page:
    return Page.of("Score", _blocks(result))


def _blocks(result: Score) -> Iterator[Block]:
    interval = f"{result.confidence * 100:g}% interval"
    yield Text(
        f"The submission scores MRR@{result.cutoff} {result.mrr:.4f} ({interval} {span(result.ci)}) "
        f"on {counted(result.n_molecules, 'molecule')}.",
        "headline",
    )
    if result.n_missing:
        yield Text(
            f"The submission has no row for {counted(result.n_missing, 'molecule')}, and each of those scores 0. "
            "Run `casmi-spec audit --ids` to list them.",
            "warning",
        )
    yield Text(
        "To learn whether another submission is really better than this one, run `casmi-spec compare`."
    )
    yield mrr_note(result.cutoff)
    yield PageTable("", ["measure", "value", interval, "meaning"], list(_measures(result)), name="measures")
    yield Text(
        "An interval is the range in which a figure would probably lie on many more molecules like these. It comes "
        f"from drawing {_DRAWN[result.resampled]} again at random many times, and scoring each draw.",
        "note",
    )
    if result.de_novo or result.mces_at_1:
        yield Text(f"Tanimoto similarity runs from 0 to 1, and higher is nearer. {MCES_NOTE}", "note")
    if timed_out := max((top.n_mces_timed_out for top in (result.de_novo or {}).values()), default=0):
        yield Text(f"The MCES distance may be too high: {counted(timed_out, 'pair')} timed out.", "warning")
    yield PageTable(
        "The rank of each answer", ["molecule_id", "rank"], list((result.ranks or {}).items()), name="ranks"
    )


def _among(k: int) -> str:
    return "the first guess" if k == 1 else f"one of the first {k} guesses"


def _measures(result: Score) -> Iterator[tuple[Cell, ...]]:
    yield f"MRR@{result.cutoff}", result.mrr, span(result.ci), "the mean of 1/rank"
    for k, hit in result.hit_at.items():
        yield f"hit@{k}", hit.rate, span(hit.ci), f"{_among(k)} is right"
    if result.cutoff not in result.hit_at:
        yield f"recall@{result.cutoff}", result.recall, "", f"{_among(result.cutoff)} is right"
    if first := result.mces_at_1:
        yield "MCES@1", first.value, span(first.ci), "the distance of the first guess from the answer"
    for k, top in (result.de_novo or {}).items():
        yield f"top-{k} accuracy", top.accuracy.value, span(top.accuracy.ci), f"{_among(k)} is right"
        nearest = "the first guess" if k == 1 else f"the nearest of the first {k} guesses"
        yield f"top-{k} Tanimoto", top.tanimoto.value, span(top.tanimoto.ci), f"the similarity of {nearest}"
        if top.mces:
            yield f"top-{k} MCES", top.mces.value, span(top.mces.ci), f"the distance of {nearest}"
