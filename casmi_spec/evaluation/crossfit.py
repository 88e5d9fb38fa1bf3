"""Scoring policies out of fold: nothing fitted is scored on a structure that it was fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, group_sum
from casmi_spec.core.progress import progress
from casmi_spec.data.dataset import Dataset
from casmi_spec.metric.terms import reciprocal
from casmi_spec.metric.ties import Outcome, no_skill
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Fitted, fit_policy, open_training, run, unfitted
from casmi_spec.policy.guesses import Guesses
from casmi_spec.stages.direction import warn_of_reversed_channels
from casmi_spec.stages.training import Training
from casmi_spec.stats.folds import Folds
from casmi_spec.stats.measure import Measure


@dataclass(frozen=True)
class Scored:
    guesses: Guesses
    outcome: Outcome
    no_skill: Floats
    """For each molecule, the expected score of its admitted candidates in random order."""
    refit: Floats | None = None
    """What `refits` found, where an interval or a test is wanted."""

    @property
    def measure(self) -> Measure:
        """Each molecule's reciprocal rank."""
        return Measure(reciprocal(self.outcome.rank), self.refit)


def outcome_under(model: Fitted, test: Training) -> Outcome:
    lists = run(model, test.search).lists
    return test.outcome(lists.candidate, lists.tie)


def score_fitted(model: Fitted, test: Training) -> Scored:
    done = run(model, test.search)
    lists, search = done.lists, done.lists.search
    n_hits = group_sum(lists.molecule, test.hit[lists.candidate], search.pool.n_molecules)
    return Scored(
        Guesses.of(done),
        test.outcome(lists.candidate, lists.tie),
        no_skill(search.size, n_hits, search.cutoff),
    )


def scored_out_of_fold(
    policies: Sequence[Policy], training: Training, held_out: Sequence[Bools], *, refitting: bool = False
) -> Iterator[Iterator[Scored]]:
    """For each set of molecules, each policy's result on it when fitted on the other structures.

    With `refitting`, each policy's fit may start from an earlier policy's.
    """
    with progress("cross-fitting", len(policies) * len(held_out)) as advance:

        def fit(train: Training) -> Iterator[Fitted]:
            for policy in policies:
                yield fit_policy(policy, train.refitting() if refitting else train)
                advance(1)

        yield from training.out_of_fold(
            held_out, fit, lambda models, test: (score_fitted(model, test) for model in models)
        )


def cross_fit(policies: Sequence[Policy], training: Training, folds: int, seed: int) -> list[Scored]:
    """For policies that read the channels as `training` does. All get the same folds."""
    learned: Iterator[Scored] = iter(())
    if learners := [policy for policy in policies if policy.needs_fit()]:
        split = training.sample.folds(folds, seed)
        by_fold = map(list, scored_out_of_fold(learners, training, split.held_out()))
        learned = (join_folds(training, split, parts) for parts in zip(*by_fold, strict=True))
    return [
        next(learned) if policy.needs_fit() else score_fitted(unfitted(policy), training)
        for policy in policies
    ]


def join_folds(training: Training, folds: Folds, parts: Sequence[Scored]) -> Scored:
    outcome = {
        field.name: folds.joined([getattr(part.outcome, field.name) for part in parts])
        for field in fields(Outcome)
    }
    guesses = [(molecules, part.guesses) for molecules, part in zip(folds.held_out(), parts, strict=True)]
    return Scored(
        Guesses.joined(training.search.pool, guesses),
        Outcome(**outcome),
        folds.joined([part.no_skill for part in parts]),
    )


def refits(policies: Sequence[Policy], training: Training, seed: int) -> list[Floats | None]:
    """`Measure.refit` for each policy: it is fitted on each third of the structures and run on the other two."""
    learners, used = [policy for policy in policies if policy.needs_fit()], training.selection()
    if not learners or (part := training.take(used)).sample.n_structures < 3:
        return [None] * len(policies)
    held_out = part.sample.folds(3, seed).held_out(at_a_time=2)
    difference, seen = np.zeros((len(learners), len(part.sample))), np.zeros(len(part.sample), dtype=bool)
    for molecules, results in zip(held_out, scored_out_of_fold(learners, part, held_out), strict=True):
        scores = np.array([scored.outcome.expected for scored in results])
        difference[:, molecules] += np.where(seen[molecules], -scores, scores)
        seen |= molecules
    # Where only some molecules were used, they stand for the sum of squares of all.
    spread = np.zeros((len(learners), len(used)))
    spread[:, used] = difference / np.sqrt(2 * used.mean())
    rows = iter(spread)
    return [next(rows) if policy.needs_fit() else None for policy in policies]


def by_reading(policies: Sequence[Policy], dataset: Dataset) -> Iterator[tuple[list[int], Training]]:
    """The indices of policies that read the channels alike, with the data as they read it."""
    alike: dict[str, list[int]] = {}
    for index, policy in enumerate(policies):
        alike.setdefault(repr(policy.channels), []).append(index)
    for indices in alike.values():
        # Opening the data checks it against the policy, so it is opened for each.
        opened = [open_training(dataset, policies[index]) for index in indices]
        yield indices, opened[0]


def cross_fit_all(
    policies: Sequence[Policy], dataset: Dataset, folds: int, seed: int
) -> tuple[list[Scored], list[str]]:
    """Results that are ready for intervals and tests, and the channels that some policy reads the wrong way."""
    scored: dict[int, Scored] = {}
    reversed_channels: set[str] = set()
    for indices, training in by_reading(policies, dataset):
        reversed_channels.update(warn_of_reversed_channels(training, reversed_channels))
        alike = [policies[index] for index in indices]
        results = zip(cross_fit(alike, training, folds, seed), refits(alike, training, seed), strict=True)
        scored |= zip(indices, (replace(own, refit=refit) for own, refit in results), strict=True)
    return [scored[index] for index in range(len(policies))], sorted(reversed_channels)
