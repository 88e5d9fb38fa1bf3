from math import nan

from casmi_spec.core.errors import counted
from casmi_spec.evaluation.explain import ExplainedCandidate, Explanation
from casmi_spec.report.page import Block, Gallery, Number, Page, PageTable, StructurePair, Text, number
from casmi_spec.report.pages.common import POLICY_NOTE, data_notes

_CANDIDATES_BY_TERM = 5
_SHARES = (
    "A share is the part of the evidence about a candidate that comes from one source: positive where it favours "
    "the candidate over the others, and negative where it counts against it."
)
_MEANINGS = {
    "class_prior": "how likely a known or a novel structure is",
    "reciprocal_rank": "its rank in each list",
    "z_score": "how far it stands out in each list",
    "closeness": "how near it is to each list's best score",
    "listed": "being listed at all",
    "level": "how high its scores are for those engines",
    "similarity": "its similarity to a library spectrum",
    "log_length": "how long its lists are",
    "agreement": "how far the lists repeat each other about it",
}


def page(result: Explanation) -> Page:
    rows = [row for at, row in enumerate(result.candidates) if at < result.cutoff or row.is_truth]
    leader = [
        StructurePair(result.molecule_id, ("answer", "slot 1"), (result.truth, row.smiles))
        for row in rows[:1]
        if result.truth and row.position
    ]
    blocks: list[Block] = [
        Text(f"{result.molecule_id}: {result.verdict}", "headline"),
        Text(_facts(result)),
        *data_notes(result.data),
        Text(f"{POLICY_NOTE.text} A slot is a place in that list.", "note"),
        Gallery("The answer beside the first guess", leader),
        PageTable(
            "The list",
            ["slot", "probability" if result.gives_probabilities else "score", "SMILES", "rules"],
            [(_label(row), row.score, row.smiles, "; ".join(row.moves)) for row in rows],
            name="list",
        ),
        _by_source(rows, result.channels),
        _by_term([row for at, row in enumerate(rows) if at < _CANDIDATES_BY_TERM or row.is_truth]),
    ]
    return Page.of(f"Explanation of {result.molecule_id}", blocks)


def _facts(result: Explanation) -> str:
    rules = (
        f"these of its rules acted: {', '.join(result.fired)}" if result.fired else "none of its rules acted"
    )
    facts = [
        f"The policy {result.policy} was given {counted(len(result.candidates), 'candidate')}, and {rules}."
    ]
    if result.in_pool is not None:
        facts.append(
            f"Without seeing the answer, it put the chance that one of them is right at {result.in_pool:.3f}."
        )
    if result.withheld:
        facts.append(f"No probabilities are given, because {'; '.join(result.withheld)}.")
    return " ".join(facts)


def _by_source(rows: list[ExplainedCandidate], channels: list[str]) -> PageTable:
    others = list(dict.fromkeys(name for row in rows for name in row.shares if name not in channels))
    return PageTable(
        "Rank in each channel (and its share of the evidence)",
        ["slot", *channels, *others],
        [
            (
                _label(row),
                *(_rank_and_share(row, name) for name in channels),
                *(number(row.shares.get(name), "+z.0%") for name in others),
            )
            for row in rows
        ],
        name="channels",
        note=_SHARES,
    )


def _by_term(rows: list[ExplainedCandidate]) -> PageTable:
    rows = [row for row in rows if row.term_shares]
    return PageTable(
        "Each term's share of the evidence, by slot",
        ["term", "what it reads", *map(_label, rows)],
        [
            (term, _MEANINGS.get(term, "a prior"), *(number(row.term_shares[term], "+z.0%") for row in rows))
            for term in (rows[0].term_shares if rows else ())
            if any(row.term_shares[term] for row in rows)
        ],
        name="terms",
        note="These are the same shares, divided by the kind of evidence (the term) and not by the channel.",
    )


def _label(row: ExplainedCandidate) -> Number:
    slot = str(row.position or "out")
    return Number(f"(answer) {slot}" if row.is_truth else slot, row.position)


def _rank_and_share(row: ExplainedCandidate, channel: str) -> Number:
    rank, share = row.ranks.get(channel), row.shares.get(channel, 0)
    text = "none" if rank is None else f"{rank:g}"
    return Number(f"{text} ({share:+.0%})" if abs(share) >= 0.005 else text, nan if rank is None else rank)
