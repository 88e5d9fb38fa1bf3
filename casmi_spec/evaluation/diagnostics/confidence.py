"""Can a score or a confidence be read across molecules, as a gate reads it?"""

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats, Ints, group_sum, ranks_within, ratio
from casmi_spec.core.results import Record
from casmi_spec.evaluation.calibration import reliability
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject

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
    sample, counted = subject.sample, subject.independent()
    channels, not_comparable = {}, []
    for channel in subject.training.search.channels:
        own = channel.rows(counted[channel.molecule])
        hit = subject.training.hit[own.candidate]
        within, pooled = (measure(own.molecule, own.score, hit) for measure in (_somers_d, _pooled))
        channels[channel.name] = ScoreCorrelation(within=within, pooled=pooled)
        # Each answer's correlation lies between -1 and 1, with a variance of 1/3 by chance.
        n_answers = max(int(hit.sum()), 1)
        least = max(_NOT_COMPARABLE_GAP, _STANDARD_ERRORS / np.sqrt(3 * n_answers))
        if within is not None and pooled is not None and within - pooled > least:
            not_comparable.append(channel.name)

    chance, right = subject.first_pass.guesses.leader_probability, subject.first_pass.outcome.rank == 1
    n, n_right = int(counted.sum()), int(right[counted].sum())
    overall = _somers_d(np.zeros(n, dtype=int), chance[counted], right[counted])
    error = np.sqrt((n + 1) / (3 * max(n_right * (n - n_right), 1)))
    informative = overall is not None and overall > _STANDARD_ERRORS * error
    sentences = [
        "The policy's confidence tells right first guesses from wrong ones."
        if informative
        else "The policy's confidence cannot be shown to tell right first guesses from wrong ones, so let no rule "
        "rely on it."
    ]
    if not_comparable:
        sentences.append(
            f"The scores of {', '.join(not_comparable)} rank one molecule's candidates, but say much less when "
            "molecules are compared, so avoid fixed thresholds on them."
        )
    return Confidence(
        channels=channels,
        not_comparable=not_comparable,
        correlation=overall,
        bands=[
            ConfidenceBand(low=b.low, high=b.high, n=b.n, confidence=b.predicted, accuracy=b.observed)
            for b in reliability(chance, right, sample.weight, _EDGES)
        ],
        risk_by_coverage=_risk_by_coverage(chance, right, sample.weight),
        concern=bool(not_comparable) or not informative,
        verdict=" ".join(sentences),
    )


def _risk_by_coverage(chance: Floats, right: Bools, weight: Floats) -> list[tuple[float, float]]:
    order = np.argsort(-chance, kind="stable")
    answered, wrong = np.cumsum(weight[order]), np.cumsum((weight * ~right)[order])
    steps = np.arange(1, _COVERAGES + 1) / _COVERAGES * answered[-1]
    ends = np.unique(np.searchsorted(answered, steps - 1e-9))
    return [(float(answered[end] / answered[-1]), float(wrong[end] / answered[end])) for end in ends]
