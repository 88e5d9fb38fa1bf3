"""Scoring policies out of fold: nothing fitted is scored on a structure that it was fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints, group_sum
from casmi_spec.core.errors import InputError
from casmi_spec.core.progress import progress
from casmi_spec.data.dataset import Dataset
from casmi_spec.metric.ties import Outcome, no_skill
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Fitted, fit_policy, open_training, run, training_sample, unfitted
from casmi_spec.policy.guesses import Guesses
from casmi_spec.stages.training import Training
from casmi_spec.stats.resampling import grouped_folds


@dataclass(frozen=True)
class Scored:
    guesses: Guesses
    outcome: Outcome
    no_skill: Floats
    """For each molecule, the expected score of its admitted candidates in random order."""


def held_out_sets(group: Ints, folds: int, seed: int) -> Iterator[Bools]:
    if folds < 2:
        raise InputError(f"folds is {folds}; give 2 or more")
    fold = grouped_folds(group, folds, seed)
    if not fold.any():
        raise InputError("cross-fitting needs at least two different true structures; give more molecules")
    return (fold == number for number in range(int(fold.max()) + 1))


def score_fitted(model: Fitted, test: Training) -> Scored:
    done = run(model, test.search)
    lists, search = done.lists, done.lists.search
    n_hits = group_sum(lists.molecule, test.hit[lists.candidate], search.pool.n_molecules)
    return Scored(
        Guesses.of(done),
        test.outcome(lists.candidate, lists.tie),
        no_skill(search.size, n_hits, search.cutoff),
    )


def cross_fit(policies: Sequence[Policy], training: Training, folds: int, seed: int) -> list[Scored]:
    """For policies that read the channels as `training` does. All get the same folds."""
    learners = [policy for policy in policies if policy.needs_fit()]
    held_out = list(held_out_sets(training.group, folds, seed)) if learners else []
    parts: list[list[Scored]] = [[] for _ in learners]
    with progress("cross-fitting", len(learners) * len(held_out)) as advance:
        for molecules in held_out:
            train, test = training_sample(training, ~molecules), training.take(molecules)
            for policy, own in zip(learners, parts, strict=True):
                own.append(score_fitted(fit_policy(policy, train), test))
                advance(1)
    joined = (join_folds(training, held_out, own) for own in parts)
    return [
        next(joined) if policy.needs_fit() else score_fitted(unfitted(policy), training)
        for policy in policies
    ]


def join_folds(training: Training, held_out: Sequence[Bools], parts: Sequence[Scored]) -> Scored:
    back = np.argsort(np.concatenate([np.flatnonzero(molecules) for molecules in held_out]))
    outcome = {
        field.name: np.concatenate([getattr(part.outcome, field.name) for part in parts])[back]
        for field in fields(Outcome)
    }
    guesses = [(molecules, part.guesses) for molecules, part in zip(held_out, parts, strict=True)]
    return Scored(
        Guesses.joined(training.search.pool, guesses),
        Outcome(**outcome),
        np.concatenate([part.no_skill for part in parts])[back],
    )


def by_reading(policies: Sequence[Policy], dataset: Dataset) -> Iterator[tuple[list[int], Training]]:
    """The indices of policies that read the channels alike, with the data as they read it."""
    alike: dict[str, list[int]] = {}
    for index, policy in enumerate(policies):
        alike.setdefault(repr(policy.channels), []).append(index)
    return ((indices, open_training(dataset, policies[indices[0]])) for indices in alike.values())


def cross_fit_all(policies: Sequence[Policy], dataset: Dataset, folds: int, seed: int) -> list[Scored]:
    scored: dict[int, Scored] = {}
    for indices, training in by_reading(policies, dataset):
        scored |= zip(
            indices, cross_fit([policies[index] for index in indices], training, folds, seed), strict=True
        )
    return [scored[index] for index in range(len(policies))]
