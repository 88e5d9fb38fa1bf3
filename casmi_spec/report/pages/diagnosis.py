from collections.abc import Callable, Iterator
from functools import partial

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.diagnostics.base import Diagnostic
from casmi_spec.evaluation.diagnostics.diagnose import Diagnosis
from casmi_spec.report.page import Block, Chart, Page, PageTable, Text, band, p_value, signed
from casmi_spec.report.pages.common import POLICY_NOTE, data_notes, mrr_note
from casmi_spec.report.pages.diagnosis_charts import draw_matrix, draw_risk
from casmi_spec.report.pages.study_notes import masks_note, reversed_notes

_SHOWN = 8


def page(result: Diagnosis) -> Page:
    blocks = list(_verdict(result))
    for name, (question, details) in _CHECKS.items():
        blocks += [
            Text(question, "heading"),
            _finding(getattr(result, name), name in _made(result)),
            *details(result),
        ]
    return Page.of(f"Diagnosis of {result.policy}", blocks)


def _made(result: Diagnosis) -> list[str]:
    """The checks that the data allowed."""
    if not result.conclusive:
        return []
    return [name for name in _CHECKS if name != "sensor_failure" or result.sensor_failure.tests]


def _finding(found: Diagnostic, was_made: bool) -> Text:
    if not was_made:
        return Text(found.verdict)
    return Text(found.verdict, "warning" if found.concern else "good")


def _verdict(result: Diagnosis) -> Iterator[Block]:
    concerns = [f"- {question}" for name, (question, _) in _CHECKS.items() if getattr(result, name).concern]
    molecules = counted(result.n_molecules, "molecule")
    checks = f"Of {len(_made(result))} checks of {result.policy} on {molecules}"
    if not result.conclusive:
        yield Text(f"No diagnosis of {result.policy} can be made on only {molecules}. Give more.", "headline")
    elif concerns:
        yield Text(f"{checks}, {len(concerns)} found something to look into.", "headline")
        yield Text(
            "\n".join(["Before you rely on the score, read the answers to these questions below:", *concerns])
        )
    else:
        yield Text(f"{checks}, none found anything to act on.", "headline")
    yield from data_notes(result.data)
    yield from reversed_notes(result.reversed_channels)
    yield mrr_note(result.cutoff)
    yield POLICY_NOTE
    yield Text(
        "A pool is all the candidates of one molecule. A p-value is how often chance alone would give "
        "so clear a result.",
        "note",
    )
    if result.class_prior:
        yield masks_note(result.class_prior)


def _null(result: Diagnosis) -> Iterator[Block]:
    null = result.null
    yield PageTable(
        "The MRR of random scores on these pools",
        [
            "draws",
            "mean",
            "calculated mean",
            "standard deviation",
            "99th percentile",
            f"as the best of {null.tried}",
        ],
        [
            (
                null.draws,
                null.mean,
                null.closed_form,
                null.sd,
                null.p99,
                null.p99_adjusted if null.tried > 1 else "",
            )
        ],
        name="null",
    )


def _mock_witness(_: Diagnosis) -> Iterator[Block]:
    yield Text(
        "This ranker is the mock witness. It learns what answers tend to look like from the candidates' structures "
        "and masses alone, and from any priors, which say how well known they are.",
        "note",
    )


def _row_order(result: Diagnosis) -> Iterator[Block]:
    yield PageTable(
        "The answer's place in the file (0 is first, 1 is last, and chance gives 0.5)",
        ["channel", "compared with", "answers", "mean place", "p"],
        [
            (name, own.among, own.n, own.position, p_value(own.p))
            for name, own in result.row_order.channels.items()
        ],
        name="row_order",
        note="Where a channel's rows are sorted by score, the place is measured only among the rows that tie "
        "with the answer.",
    )


def _redundancy(result: Diagnosis) -> Iterator[Block]:
    if pairs := result.witnesses.pairs[:_SHOWN]:
        yield PageTable(
            "The channels that are most alike, by correlation",
            ["channel", "other channel", "of success on each molecule", "of wrong candidates' scores"],
            [(*pair.channels, pair.error_correlation, pair.score_correlation) for pair in pairs],
            name="alike_channels",
            note="A correlation is 1 for copies and about 0 for unrelated channels. The first asks whether two "
            "channels succeed and fail on the same molecules, and the second whether they favour the same wrong "
            "candidates. Channels that fail together tell less than the same number of independent ones would.",
        )
        yield Chart(
            "Correlation of success on each molecule",
            partial(draw_matrix, result.witnesses),
            name="correlation",
        )


def _admission(result: Diagnosis) -> Iterator[Block]:
    yield PageTable(
        "What each channel adds",
        ["channel", "MRR lost without it", "loss by chance", "answers only it lists", "gain if picked"],
        [
            (name, signed(own.cost), own.floor, own.coverage_gain, own.oracle_gain)
            for name, own in result.admission.channels.items()
        ],
        name="admission",
    )
    yield Text(
        "The policy is fitted and scored again without each channel. A channel earns its place if the loss is "
        "larger than chance gives 1 time in 20. The next column is the share of molecules whose answer no other "
        "channel lists. The last is the MRR that it would add if, for each molecule, one could pick the single "
        "channel that ranks the answer best; combining channels can gain more than that.",
        "note",
    )


def _confidence(result: Diagnosis) -> Iterator[Block]:
    yield PageTable(
        "How well a higher score marks the answer (0 is chance, 1 is perfect)",
        ["channel", "within a molecule", "between molecules"],
        [(name, own.within, own.pooled) for name, own in result.confidence.channels.items()],
        name="score_correlation",
    )
    yield PageTable(
        "How often the first guess is right, by confidence",
        ["confidence", "molecules", "mean confidence", "share right"],
        [(band(b.low, b.high), b.n, b.confidence, b.accuracy) for b in result.confidence.bands],
        name="confidence",
    )
    yield Text(
        "Confidence is the probability that the policy gives to its first guess, before any of its rules act.",
        "note",
    )
    risk = partial(draw_risk, result.confidence.risk_by_coverage)
    yield Chart("Errors if only the most confident are answered", risk, name="risk")


def _duds(_: Diagnosis) -> Iterator[Block]:
    yield Text(
        "A dud is a candidate that scores worse than every real one. Adding duds tells nothing new, so if the "
        "confidence rises, it depends on how the pool was built. That is the dud effect.",
        "note",
    )


def _pool_size(result: Diagnosis) -> Iterator[Block]:
    columns = ["candidates", "molecules", "MRR", "by chance"]
    overall = [(band.sizes, band.n, band.mrr, band.no_skill) for band in result.pool_size.bands]
    yield PageTable("Molecules whose answer is a candidate, by pool size", columns, overall, name="pool_size")
    by_mass = [
        (mass, band.sizes, band.n, band.mrr, band.no_skill)
        for mass, bands in result.pool_size.by_mass.items()
        for band in bands
    ]
    yield PageTable("The same by mass", ["mass", *columns], by_mass, folded=True, name="pool_size_by_mass")


def _misses(result: Diagnosis) -> Iterator[Block]:
    yield PageTable(
        "The share of molecules whose answer is a candidate but not first",
        ["ranked by", "column", "worst value", "molecules", "share there", "share elsewhere", "p"],
        [
            (t.sensor, t.column, t.worst, t.n, t.miss_rate, t.miss_rate_elsewhere, p_value(t.p))
            for t in result.sensor_failure.tests[:_SHOWN]
        ],
        name="misses",
    )


_CHECKS: dict[str, tuple[str, Callable[[Diagnosis], Iterator[Block]]]] = {
    "null": ("Is the score better than luck?", _null),
    "mock_witness": ("Do the candidates give the answer away?", _mock_witness),
    "row_order": ("Does the order of the rows give the answer away?", _row_order),
    "witnesses": ("Do the channels repeat each other?", _redundancy),
    "admission": ("Does each channel earn its place?", _admission),
    "confidence": ("Can scores be compared between molecules?", _confidence),
    "dud_effect": ("Do hopeless candidates raise the confidence?", _duds),
    "pool_size": ("Do more candidates lower the score?", _pool_size),
    "sensor_failure": ("Do the misses have something in common?", _misses),
}
