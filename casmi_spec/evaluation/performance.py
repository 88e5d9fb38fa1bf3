"""How a channel, a policy or a submission did on each molecule, in one form for all three."""

from dataclasses import dataclass

import numpy as np

from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.core.arrays import Bools, Floats, Ints, marked
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.molecules import require_shared_ids
from casmi_spec.data.submission import FALLBACK_GUESS, SubmissionSource
from casmi_spec.data.truth import Truth
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.evaluation.nearness import hits_within
from casmi_spec.evaluation.score import lists_for, ranks_of
from casmi_spec.metric.terms import reciprocal
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.training import Training
from casmi_spec.stats.measure import Measure


@dataclass(frozen=True)
class Performance:
    score: Measure
    """The reciprocal rank."""
    found: Floats
    """[k - 1, molecule]: the chance that the answer is among the first k guesses."""
    answered: Bools
    expected: Floats | None = None
    """The reciprocal rank expected over ties. A submission has no ties."""

    def take(self, molecules: Bools) -> "Performance":
        return Performance(self.score.take(molecules), self.found[:, molecules], self.answered[molecules])

    @classmethod
    def of_channel(cls, channel: Channel, training: Training) -> "Performance":
        alone = training.alone(channel)
        found = alone.found_within(training.search.cutoff)
        return cls(Measure(alone.expected), found, channel.length > 0, alone.expected)

    @classmethod
    def of_policy(cls, scored: Scored, cutoff: int, over_ties: bool) -> "Performance":
        outcome = scored.outcome
        answered = marked(scored.guesses.molecule, len(outcome.rank))
        if over_ties:
            return cls(
                Measure(outcome.expected, scored.refit),
                outcome.found_within(cutoff),
                answered,
                outcome.expected,
            )
        return cls(scored.measure, _found_within(outcome.rank, cutoff), answered, outcome.expected)

    @classmethod
    def of_submission(cls, source: SubmissionSource, truth: Truth, profile: MetricProfile) -> "Performance":
        submission = accepted_submission(source, profile)
        require_shared_ids(submission.lists(), submission.name, truth.ids, truth.molecules.name)
        lists = lists_for(submission, truth)
        rank = ranks_of(lists, truth, profile)
        answered = np.array(
            [any(guess not in ("", FALLBACK_GUESS) for guess in guesses) for guesses in lists]
        )
        return cls(Measure(reciprocal(rank)), _found_within(rank, profile.cutoff), answered)


def _found_within(rank: Ints, cutoff: int) -> Floats:
    return np.array([hits_within(rank, k) for k in range(1, cutoff + 1)])
