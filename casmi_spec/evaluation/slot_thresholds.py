"""`policy slots`: what must a foreign candidate's probability be, to deserve each slot?"""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, profile_named
from casmi_spec.core.results import Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.resolve import DataSummary
from casmi_spec.data.submission import SubmissionSource
from casmi_spec.data.truth import read_truth
from casmi_spec.evaluation.crossfit import cross_fit
from casmi_spec.evaluation.score import lists_for, ranks_of
from casmi_spec.io.source import Source
from casmi_spec.metric import thresholds
from casmi_spec.policy.engine import open_training
from casmi_spec.policy.loader import PolicySource, load_policy
from casmi_spec.policy.study import load_study
from casmi_spec.stages.direction import warn_of_reversed_channels


class SlotThresholds(Result):
    """Each list runs from slot 1."""

    mrr: float = Field(description="Of the base list.")
    hit_rates: list[float]
    break_even: list[float] = Field(description="Above this, the slot beats leaving the candidate out.")
    placement: list[float] = Field(description="The best slot is the first whose value the candidate beats.")
    data: DataSummary | None


def slot_thresholds(
    hit_rates: Sequence[float] | None = None,
    *,
    submission: SubmissionSource | None = None,
    policy: PolicySource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    class_prior: Sequence[float] | None = None,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
    metric: str = DEFAULT_METRIC,
) -> SlotThresholds:
    """Work out the probability that a foreign candidate needs for each slot of a base list.

    Args:
        hit_rates: The chance that each slot of the base list is right, from slot 1. Later slots get 0.
        submission: Instead, a submission on which to measure the hit rates.
        policy: Instead, a policy on whose out-of-fold lists to measure them.
        candidates: The policy's scored candidates, runs under `Masks`, or a loaded dataset.
        truth: The answers, for a submission or a policy.
        molecules: A table of what else is known of each molecule.
        class_prior: The shares of novelty classes 1, 2 and 3. The default is the policy's own.
        folds: The number of folds for a policy that learns.
        seed: Sets the folds.
        metric: The metric profile for hit rates or a submission. A policy names its own.
    """
    profile, signature, data = profile_named(metric), None, None
    if sum((hit_rates is not None, submission is not None, policy is not None or candidates is not None)) > 1:
        raise InputError("give one base list: hit rates, a submission, or a policy with its candidates")
    if class_prior is not None and (hit_rates is not None or submission is not None):
        raise InputError("a class prior is used only with a policy and its candidates; leave it out")
    if hit_rates is not None:
        rates = _given(hit_rates, profile)
    elif submission is not None:
        if truth is None:
            raise InputError("a submission's hit rates need the answers; give the truth (--truth)")
        answers = read_truth(truth, profile)
        ranks = ranks_of(lists_for(accepted_submission(submission, profile), answers), answers, profile)
        rates = thresholds.hit_rates_of(ranks, np.ones(len(ranks)), profile.cutoff)
    else:
        loaded = load_policy(policy)
        loaded, dataset = load_study(loaded, candidates, truth, molecules, class_prior)
        training = open_training(dataset, loaded)
        warn_of_reversed_channels(training)
        profile, signature, data = loaded.profile, loaded.sign(seed), dataset.summary
        ranks = cross_fit([loaded], training, folds, seed)[0].outcome.rank
        rates = thresholds.hit_rates_of(ranks, training.sample.weight, profile.cutoff)
    smooth = thresholds.placement(rates)
    return SlotThresholds(
        signature=signature or sign(profile),
        mrr=float((rates / np.arange(1, len(rates) + 1)).sum()),
        hit_rates=rates.tolist(),
        break_even=thresholds.break_even(rates if hit_rates is not None else smooth).tolist(),
        placement=smooth.tolist(),
        data=data,
    )


def _given(hit_rates: Sequence[float], profile: MetricProfile) -> Floats:
    rates = np.array(hit_rates, dtype=float)
    if not 0 < len(rates) <= profile.cutoff or not (rates >= 0).all() or rates.sum() > 1 + 1e-6:
        raise InputError(
            f"give 1 to {profile.cutoff} hit rates, none negative, that add up to at most 1: each is the "
            "chance that exactly that slot is right, not a cumulative hit@k"
        )
    return np.pad(rates, (0, profile.cutoff - len(rates)))
