"""`policy tune`: search a grid, and score the search itself rather than its winner."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from pydantic import Field, JsonValue

from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite, write_text
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset, input_paths
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.crossfit import by_reading, cross_fit_all, held_out_sets
from casmi_spec.io.read import Source
from casmi_spec.metric.terms import exact_mean, reciprocal
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import fit_policy, run, training_sample
from casmi_spec.policy.grid import GridSource, load_grid, settings_of
from casmi_spec.policy.loader import PolicySource, load_policy, policy_files
from casmi_spec.stages.training import Training
from casmi_spec.stats.resampling import intervals


class Trial(Record):
    setting: dict[str, JsonValue]
    mrr: float = Field(description="Out of fold, but optimistic for the best of many.")
    chosen_in_folds: int


class Tuning(Result):
    mrr: float = Field(
        description="The honest score: each fold under the setting that the other folds chose."
    )
    ci: Interval
    untuned_mrr: float
    gain: float
    gain_ci: Interval
    verdict: str
    winner: Trial
    trials: list[Trial] = Field(description="Best first.")
    policy: Policy = Field(description="With the winner's setting.")
    data: DataSummary


def tune(
    policy: PolicySource | None,
    grid: GridSource,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    output: PathLike | None = None,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
) -> Tuning:
    """Try each setting of `grid` in nested folds, and write the best policy to `output`."""
    base = load_policy(policy)
    refuse_overwrite([output], [grid, *policy_files(policy), *input_paths(candidates, truth, molecules)])
    settings, policies = zip(*settings_of(base, load_grid(grid)), strict=True)
    dataset = as_dataset(candidates, truth, molecules, base.metric)
    answers = dataset.require_answers()
    held_out = list(held_out_sets(answers.group, folds, seed))
    if len(held_out) < 3:
        raise InputError("nested folds need at least three folds, and as many different true structures")

    outer = np.zeros((len(policies), len(answers.group)))
    inner = np.zeros((len(policies), len(held_out)))
    with progress("settings", len(policies)) as advance:
        for indices, training in by_reading(policies, dataset):
            with advance.standing_for(len(indices)):
                outer[indices], inner[indices] = _nested(
                    [policies[index] for index in indices], training, held_out
                )
    # Under masks every figure is the blend by the class prior, as the choice is.
    weight = answers.weight / answers.weight.mean()
    chosen = inner.round(9).argmax(axis=0)
    honest = np.sum([outer[choice] * own for choice, own in zip(chosen, held_out, strict=True)], axis=0)
    untuned = reciprocal(cross_fit_all([base], dataset, folds, seed)[0].outcome.rank)
    order = np.argsort(-(outer @ weight).round(9), kind="stable")
    trials = [
        Trial(
            setting=settings[index],
            mrr=exact_mean(outer[index] * weight),
            chosen_in_folds=np.count_nonzero(chosen == index),
        )
        for index in order
    ]
    tuned = policies[order[0]].having(name=f"{base.name}-tuned")
    if output is not None:
        write_text(output, tuned.to_yaml())
    ci, gain_ci = intervals([honest, honest - untuned], answers.group, seed, weight)
    return Tuning(
        signature=sign(base.profile, policy=tuned.digest, seed=seed),
        mrr=exact_mean(honest * weight),
        ci=ci,
        untuned_mrr=exact_mean(untuned * weight),
        gain=exact_mean((honest - untuned) * weight),
        gain_ci=gain_ci,
        verdict=_verdict(gain_ci),
        winner=trials[0],
        trials=trials,
        policy=tuned,
        data=dataset.summary,
    )


def _nested(
    policies: Sequence[Policy], training: Training, held_out: Sequence[Bools]
) -> tuple[Floats, Floats]:
    """Out-of-fold scores [policy, molecule], and inner totals [policy, outer fold] that never saw that fold.

    The inner folds are the other outer folds, so one fit without folds i and j serves both i and j.
    """
    outer = np.zeros((len(policies), len(training.group)))
    inner = np.zeros((len(policies), len(held_out)))
    splits = [*combinations(range(len(held_out)), 1), *combinations(range(len(held_out)), 2)]
    with progress("settings", len(splits) * len(policies)) as advance:
        for split in splits:
            tested = np.any([held_out[fold] for fold in split], axis=0)
            train, test = training_sample(training, ~tested), training.take(tested)
            for index, policy in enumerate(policies):
                lists = run(fit_policy(policy, train), test.search).lists
                outcome = test.outcome(lists.candidate, lists.tie)
                if len(split) == 1:
                    outer[index, tested] = reciprocal(outcome.rank)
                else:
                    for scored, unseen in (split, split[::-1]):
                        inner[index, unseen] += (outcome.expected * test.weight)[
                            held_out[scored][tested]
                        ].sum()
                advance(1)
    return outer, inner


def _verdict(gain_ci: Interval) -> str:
    if gain_ci[0] > 0:
        return "Tuning helps: the gain holds on molecules that the search did not see."
    if gain_ci[1] < 0:
        return "Tuning does harm here; keep the policy as it was."
    return "The gain from tuning is within noise; the policy as it was is as good a choice."
