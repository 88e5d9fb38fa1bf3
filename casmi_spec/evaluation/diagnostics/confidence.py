"""Can a score or a confidence be read across molecules, as a gate reads it?"""

from itertools import pairwise

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats, Ints, group_sum, ranks_within, ratio
from casmi_spec.core.results import Record
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.policy.document import Policy
from casmi_spec.stages.channels import ROLES
from casmi_spec.stages.gates import Gate
from casmi_spec.stages.gates.mute import Mute
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.search import Probabilities

_EDGES = (0, 0.2, 0.4, 0.6, 0.8, 1)
_COVERAGES = 10
_NOT_COMPARABLE_GAP = 0.2
_STANDARD_ERRORS = 1.645


class ScoreCorrelation(Record):
    """Rank correlation (Somers' D) between a channel's score and being the truth."""

    within: float | None = Field(description="Among one molecule's candidates, averaged over molecules.")
    pooled: float | None = Field(description="Between the truths and the wrong candidates of all molecules.")


class ConfidenceBand(Record):
    low: float
    high: float
    n: int
    confidence: float
    accuracy: float


class Confidence(Diagnostic):
    channels: dict[str, ScoreCorrelation]
    not_comparable: list[str] = Field(
        description="Channels whose scores rank a pool, but say little across pools."
    )
    correlation: float | None = Field(
        description="Somers' D between first-pass confidence and slot 1 being right."
    )
    bands: list[ConfidenceBand]
    risk_by_coverage: list[tuple[float, float]] = Field(
        description="The share of molecules answered, most confident first, and the share of those that are wrong."
    )


def first_pass_of(policy: Policy) -> Policy:
    """The first pass as a policy of its own; a ranking with no probabilities gives way to the posterior."""
    gates = [Gate(then=Mute(role=role)) for role in ROLES if role not in policy.first_pass]
    return policy.having(
        gates=gates,
        slots=[],
        ranking=policy.ranking if policy.ranking.yields is Probabilities else Posterior(),
    )


def _somers_d(group: Ints, values: Floats, right: Bools) -> float | None:
    size, n_right = np.bincount(group), group_sum(group, right, 0)
    wrong_above = group_sum(group, ranks_within(group, values) * right, 0) - n_right * (n_right + 1) / 2
    comparisons = n_right * (size - n_right)
    return (
        float((1 - 2 * ratio(wrong_above, comparisons))[comparisons > 0].mean())
        if comparisons.any()
        else None
    )


def _pooled(molecule: Ints, values: Floats, right: Bools) -> float | None:
    """Each molecule's wrong candidates together count as one, as they do within molecules."""
    if right.all() or not right.any():
        return None
    order = np.argsort(values[~right], kind="stable")
    wrong, owner = values[~right][order], molecule[~right][order]
    below = np.append(0, np.cumsum(1 / np.bincount(owner)[owner]))
    beaten = (
        below[np.searchsorted(wrong, values[right], "left")]
        + below[np.searchsorted(wrong, values[right], "right")]
    )
    return float(beaten.mean() / below[-1] - 1)


def confidence(subject: Subject) -> Confidence:
    channels = {}
    for channel in subject.training.search.channels:
        rows = channel.molecule, channel.score, subject.training.hit[channel.candidate]
        channels[channel.name] = ScoreCorrelation(within=_somers_d(*rows), pooled=_pooled(*rows))
    not_comparable = [
        name
        for name, each in channels.items()
        if (each.within or 0) - (each.pooled or 0) > _NOT_COMPARABLE_GAP
    ]

    (first,) = subject.cross_fit(first_pass_of(subject.policy))
    chance, right = first.guesses.leader_probability, first.outcome.rank == 1
    overall = _somers_d(np.zeros(len(right), dtype=int), chance, right)
    error = np.sqrt((len(right) + 1) / (3 * max(right.sum() * (~right).sum(), 1)))
    informative = overall is not None and overall > _STANDARD_ERRORS * error
    place = np.digitize(chance, _EDGES[1:-1])
    wrong_so_far = np.cumsum(~right[np.argsort(-chance, kind="stable")])
    answered = np.unique(np.ceil(np.arange(1, _COVERAGES + 1) * len(right) / _COVERAGES).astype(int))
    sentences = [
        f"First-pass confidence {'tells' if informative else 'does not tell'} right leaders from wrong ones."
    ]
    if not_comparable:
        sentences.append(
            f"Scores of {', '.join(not_comparable)} say much less across molecules than within: "
            "avoid thresholds on them."
        )
    return Confidence(
        channels=channels,
        not_comparable=not_comparable,
        correlation=overall,
        bands=[
            ConfidenceBand(
                low=low, high=high, n=own.sum(), confidence=chance[own].mean(), accuracy=right[own].mean()
            )
            for number, (low, high) in enumerate(pairwise(_EDGES))
            if (own := place == number).any()
        ],
        risk_by_coverage=[(count / len(right), wrong_so_far[count - 1] / count) for count in answered],
        concern=bool(not_comparable) or not informative,
        verdict=" ".join(sentences),
    )
