"""`policy tune`: search a grid, and score the search itself rather than its winner."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field, JsonValue

from casmi_spec.core import defaults
from casmi_spec.core.arrays import Floats, Ints, group_sum
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite, write_text
from casmi_spec.core.progress import progress
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, input_paths
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.crossfit import by_reading, cross_fit_all, scored_out_of_fold
from casmi_spec.io.source import Source
from casmi_spec.policy.class_prior import own_prior
from casmi_spec.policy.document import Policy
from casmi_spec.policy.grid import GridSource, load_grid, settings_of
from casmi_spec.policy.loader import PolicySource, load_policy, policy_files
from casmi_spec.policy.study import load_study
from casmi_spec.stages.training import Training
from casmi_spec.stats.folds import Folds
from casmi_spec.stats.measure import Measure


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
    gain_p: float = Field(description="Two-sided, by permutation.")
    helps: bool = Field(description="Whether the gain is more than chance explains.")
    verdict: str
    winner: Trial
    trials: list[Trial] = Field(description="Best first.")
    policy: Policy = Field(description="With the winner's setting.")
    reversed_channels: list[str] = Field(description="Those that do far worse than chance.")
    class_prior: list[float] | None = Field(description="The weights of the classes under masks; else null.")
    data: DataSummary


def tune(
    policy: PolicySource | None,
    grid: GridSource,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    output: PathLike | None = None,
    class_prior: Sequence[float] | None = None,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
) -> Tuning:
    """Try each setting of a grid, and score the search on molecules that played no part in the choice.

    Args:
        policy: The policy to start from: a path, a shipped name or a loaded policy. None is the default policy.
        grid: The values to try for each field, such as `{"ranking.k": [1, 3, 60]}`, or a YAML file of them.
        candidates: The scored candidates, runs under `Masks`, or a loaded dataset. The default is the example.
        truth: The answers.
        molecules: A table of what else is known of each molecule.
        output: Where to write the policy with the best setting.
        class_prior: The shares of novelty classes 1, 2 and 3. The default is the policy's own.
        folds: The number of folds, at least 3.
        seed: Sets the folds and the resampling.
    """
    base = load_policy(policy)
    refuse_overwrite([output], [grid, *policy_files(policy), *input_paths(candidates, truth, molecules)])
    values = load_grid(grid)
    base, dataset = load_study(base, candidates, truth, molecules, class_prior)
    settings, policies = zip(*settings_of(base, values), strict=True)
    sample = dataset.require_answers().sample
    if sample.masked and any(own_prior(each) not in (None, own_prior(base)) for each in policies):
        raise InputError("under masks the class prior defines the score, so it cannot be tuned; leave it out")
    split = sample.folds(folds, seed)
    if len(split) < 3:
        raise InputError("nested folds need at least three folds, and as many different true structures")

    outer = np.zeros((len(policies), len(sample)))
    inner = np.zeros((len(policies), len(split), len(split)))
    with progress("settings", len(policies)) as advance:
        for indices, training in by_reading(policies, dataset):
            with advance.standing_for(len(indices)):
                outer[indices], inner[indices] = _nested([policies[at] for at in indices], training, split)
    chosen, means = _best(inner), np.array([sample.mean(scores) for scores in outer])
    order = np.argsort(-means.round(9), kind="stable")
    trials = [
        Trial(setting=settings[at], mrr=means[at], chosen_in_folds=np.count_nonzero(chosen == at))
        for at in order
    ]
    tuned = policies[order[0]].having(name=f"{base.name}-tuned")
    (untuned, winner), reversed_channels = cross_fit_all([base, policies[order[0]]], dataset, folds, seed)

    def under(choice: Ints) -> Floats:
        return outer[choice[split.number], np.arange(len(sample))]

    # The choice is a fit too, so it is made again on two disjoint halves of the other folds.
    first, second = (under(_best(inner * half)) for half in _halves(len(split)))
    refit = (first - second) / np.sqrt(2) + (0 if winner.refit is None else winner.refit)
    honest = Measure(under(chosen), refit)
    gain = honest - untuned.measure
    ci, gain_ci = sample.intervals([honest, gain], seed)
    (p,) = sample.p_values([gain], defaults.PERMUTATIONS, seed)
    helps, harms = (bool(p < defaults.ALPHA and sure) for sure in (gain_ci[0] > 0, gain_ci[1] < 0))
    if output is not None:
        write_text(output, tuned.to_yaml())
    return Tuning(
        signature=tuned.sign(seed),
        mrr=sample.mean(honest),
        ci=ci,
        untuned_mrr=sample.mean(untuned.measure),
        gain=sample.mean(gain),
        gain_ci=gain_ci,
        gain_p=p,
        helps=helps,
        verdict=_verdict(helps, harms),
        winner=trials[0],
        trials=trials,
        policy=tuned,
        reversed_channels=reversed_channels,
        class_prior=sample.shares.tolist() if sample.masked else None,
        data=dataset.summary,
    )


def _nested(policies: Sequence[Policy], training: Training, folds: Folds) -> tuple[Floats, Floats]:
    """Out-of-fold scores [policy, molecule], and totals [policy, unseen fold, scored fold] of inner fits.

    The inner folds are the other outer folds, so one fit without folds i and j serves both i and j.
    """
    outer = np.zeros((len(policies), len(training.sample)))
    inner = np.zeros((len(policies), len(folds), len(folds)))
    singles, pairs = folds.held_out(), folds.held_out(at_a_time=2)
    with progress("cross-fitting", len(singles) + len(pairs)) as advance:
        # These scores are reported, so each setting gets the very fit that `evaluate` would give it.
        with advance.standing_for(len(singles)):
            for tested, results in zip(singles, scored_out_of_fold(policies, training, singles), strict=True):
                outer[:, tested] = [scored.measure.values for scored in results]
        with advance.standing_for(len(pairs)):
            by_pair = scored_out_of_fold(policies, training, pairs, refitting=True)
            for tested, results in zip(pairs, by_pair, strict=True):
                fold, weight = folds.number[tested], training.sample.weight[tested]
                low, high = fold.min(), fold.max()
                totals = np.array([group_sum(fold, own.outcome.expected * weight, 0) for own in results])
                inner[:, low, high], inner[:, high, low] = totals[:, high], totals[:, low]
    return outer, inner


def _best(inner: Floats) -> Ints:
    """For each outer fold, the setting that does best on its inner folds."""
    best: Ints = inner.sum(axis=2).round(9).argmax(axis=0)
    return best


def _halves(count: int) -> tuple[Floats, Floats]:
    """[unseen fold, scored fold]: the folds after each one are dealt alternately into two halves."""
    steps = (np.arange(count) - np.arange(count)[:, None]) % count
    return steps % 2 * 1.0, 1.0 - steps % 2


def _verdict(helps: bool, harms: bool) -> str:
    if helps:
        return "Tuning helps: the gain holds on molecules that the search did not see. Use the tuned policy."
    if harms:
        return "Tuning does harm here; keep the policy as it was."
    return "The gain from tuning is within noise; the policy as it was is as good a choice."
