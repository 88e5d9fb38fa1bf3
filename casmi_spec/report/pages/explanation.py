from casmi_spec.core.errors import clipped
from casmi_spec.evaluation.explain import ExplainedCandidate, Explanation
from casmi_spec.report.page import Block, Gallery, Number, Page, PageTable, StructurePair, Text
from casmi_spec.report.pages.common import data_notes


def page(result: Explanation) -> Page:
    rows = [row for at, row in enumerate(result.candidates) if at < result.cutoff or row.is_truth]
    score = "probability" if result.gives_probabilities else "score"
    facts = [
        f"{len(result.candidates):,} candidates.",
        f"Rules that fired: {', '.join(result.fired) or 'none'}.",
    ]
    facts += [] if result.in_pool is None else [f"P(truth in pool) is {result.in_pool:.3f}."]
    leader = [
        StructurePair(result.molecule_id, ("truth", "slot 1"), (result.truth, row.smiles))
        for row in rows[:1]
        if result.truth and row.position
    ]
    blocks: list[Block] = [
        *data_notes(result.data),
        Text(f"{result.molecule_id} under {result.policy}. {result.verdict}", "headline"),
        Text(" ".join(facts)),
        Gallery("The truth beside slot 1", leader),
        PageTable(
            "The list",
            ["slot", score, "SMILES", "rules"],
            [(_label(row), row.score, clipped(row.smiles, 120), "; ".join(row.moves)) for row in rows],
        ),
        PageTable(
            "Rank in each channel (and its share of the evidence)",
            ["slot", *result.channels],
            [(_label(row), *(_evidence(row, name) for name in result.channels)) for row in rows],
        ),
    ]
    return Page.of(f"Explanation of {result.molecule_id}", blocks)


def _label(row: ExplainedCandidate) -> Number:
    return Number(f"{'(truth) ' * row.is_truth}{row.position or 'out'}")


def _evidence(row: ExplainedCandidate, channel: str) -> Number:
    rank = f"{row.ranks[channel]:g}" if channel in row.ranks else "none"
    return Number(
        f"{rank} ({row.shares[channel]:+.0%})" if abs(row.shares.get(channel, 0)) >= 0.005 else rank
    )
