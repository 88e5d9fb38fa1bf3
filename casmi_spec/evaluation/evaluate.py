"""`evaluate`: how good are a policy's lists, and where does the rest of the score go?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import Field

from casmi_spec.core import defaults
from casmi_spec.core.errors import log
from casmi_spec.core.files import PathLike
from casmi_spec.core.results import Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset, input_paths
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.calibration import Calibration, calibration_of
from casmi_spec.evaluation.crossfit import Scored, cross_fit, refits, score_fitted
from casmi_spec.evaluation.nearness import Mean, Nearness, hits_within, measures_of
from casmi_spec.evaluation.rule_effects import RuleEffect, rule_effects, rules_with_a_target
from casmi_spec.evaluation.score import ranks_by_id
from casmi_spec.evaluation.summary import MoleculeScores, Summary, groups_by
from casmi_spec.evaluation.without_priors import WithoutPriors, without_priors
from casmi_spec.io.source import Source
from casmi_spec.policy.class_prior import under_one_prior
from casmi_spec.policy.engine import Fitted, open_training, unfitted
from casmi_spec.policy.guesses import Outputs
from casmi_spec.policy.loader import PolicySource, policy_files
from casmi_spec.policy.model import ModelSource, model_or_policy
from casmi_spec.policy.transfer import open_for
from casmi_spec.stages.direction import warn_of_reversed_channels
from casmi_spec.stages.search import Probabilities
from casmi_spec.stages.training import Training
from casmi_spec.stats.classes import Blend

_MISSES_SHOWN = 8


class Miss(Record):
    molecule_id: str
    truth: str
    guess: str = Field(description="The guess in slot 1.")
    rank: int | None
    in_pool: bool


class Evaluation(Summary, Result):
    policy: str
    folds: int | None = Field(description="Null if nothing was cross-fitted.")
    masked: bool = Field(
        description="True for runs under masks. Then every mean weighs the classes by the prior."
    )
    cutoff: int
    hit_curve: list[float] = Field(description="hit@k for k from 1.")
    roles: dict[str, str]
    reversed_channels: list[str] = Field(description="Those that do far worse than chance.")
    by: str | None
    groups: dict[str, Summary]
    forecast: Blend | None = Field(description="The MRR under the class prior, if molecules have classes.")
    without_priors: WithoutPriors | None = Field(
        description="Null if the policy reads no prior in this data."
    )
    rules: list[RuleEffect]
    calibration: Calibration | None
    flagged: list[str]
    worst_misses: list[Miss] = Field(description="Wrong in slot 1; the most confident first.")
    mces_at_1: Mean | None = Field(
        description="The MCES distance of the first guess from the truth, on request."
    )
    data: DataSummary
    ranks: dict[str, int | None] | None = Field(description="By id, on request; null for a miss.")


def evaluate(
    policy: PolicySource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    model: ModelSource | None = None,
    by: str | None = None,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
    class_prior: Sequence[float] | None = None,
    ranks: bool = False,
    mces_at_1: bool = False,
    submission: PathLike | None = None,
    posteriors: PathLike | None = None,
    flagged: PathLike | None = None,
    allow_other_channels: bool = False,
) -> Evaluation:
    """Score a policy out of fold, or a fitted model on molecules that it has not seen.

    `to_frame("candidates")` of the result holds the lists that were scored, with their probabilities.

    Args:
        policy: A path, a shipped name or a loaded policy. None is the default policy.
        candidates: The scored candidates, runs under `Masks`, or a loaded dataset. With no data at all, the
            bundled, simulated example is used.
        truth: The answers.
        molecules: A table of what else is known of each molecule, such as its adduct or class.
        model: Instead of a policy, a model that `fit` made.
        by: A column to break the result down by. The default is `class`, if there is one.
        folds: The number of folds for a policy that learns.
        seed: Sets the folds and the resampling.
        class_prior: The shares of novelty classes 1, 2 and 3. The default is the policy's own.
        ranks: Whether to give each molecule's rank.
        mces_at_1: Whether to measure the MCES distance of each first guess, as MassSpecGym does.
        submission: Where to write the lists that were scored.
        posteriors: Where to write each guess with its probability.
        flagged: Where to write the ids that the policy's `flag` gates marked.
        allow_other_channels: Whether to go on with only the channels that the model and the data share.
    """
    stored, loaded = model_or_policy(model, policy)
    measures = measures_of(loaded.profile) if mces_at_1 else None
    outputs = Outputs(submission, posteriors, flagged)
    outputs.check(loaded, [model, *policy_files(policy), *input_paths(candidates, truth, molecules)])
    dataset = as_dataset(candidates, truth, molecules, loaded.metric)
    if stored and dataset.truth:
        stored.refuse_seen(dict(zip(dataset.truth.ids, dataset.truth.keys, strict=True)))
    dataset, search, withheld = open_for(stored, loaded, dataset, allow_other_channels)
    (loaded,), dataset = under_one_prior(
        [loaded], dataset, class_prior, forecasts=True, already_fitted=stored is not None
    )
    signature = loaded.sign(seed)
    answers, pool = dataset.require_answers(), dataset.pool
    by = by or ("class" if pool.has_molecule_column("class") else None)
    groups = groups_by(pool.molecule_column(by), by) if by else {}

    training = open_training(dataset, loaded, search)
    reversed_channels = warn_of_reversed_channels(training)
    if withheld and loaded.ranking.yields is Probabilities:
        log.warning(
            "the model's probabilities are tested against the answers here, but no guess is given one, "
            f"because {'; '.join(withheld)}"
        )
    live = rules_with_a_target(loaded, training.search)
    start = stored.fitted if stored else unfitted(loaded)
    score = partial(_score_all, training=training, is_fitted=stored is not None, folds=folds, seed=seed)
    scored, *ablated = score([start, *(start.having(policy=loaded.without(name)) for name in live)])
    rank, sample, measured = scored.outcome.rank, training.sample, MoleculeScores.of(scored, training)
    result = Evaluation(
        **dict(measured.summary(np.ones(pool.n_molecules, dtype=bool), seed)),
        signature=signature,
        policy=loaded.name,
        folds=min(folds, len(np.unique(sample.group))) if loaded.needs_fit() and not stored else None,
        masked=sample.masked,
        cutoff=pool.profile.cutoff,
        hit_curve=[sample.mean(hits_within(rank, k)) for k in range(1, pool.profile.cutoff + 1)],
        roles={channel.name: channel.rule.role for channel in training.search.channels},
        reversed_channels=reversed_channels,
        by=by,
        groups={label: measured.summary(own, seed) for label, own in groups.items()},
        forecast=None if sample.classes is None else sample.blend(scored.measure, seed),
        without_priors=without_priors(start, scored, lambda plain: score([plain])[0], training, seed),
        rules=rule_effects(loaded, scored, dict(zip(live, ablated, strict=True)), training),
        calibration=calibration_of(scored, sample),
        flagged=scored.guesses.flagged(loaded),
        worst_misses=_worst_misses(scored, answers.truth.answers),
        mces_at_1=measures
        and Nearness(
            list(scored.guesses.lists().values()), answers.truth.answers, measures, sample, seed
        ).mces_at_1(),
        data=dataset.summary,
        ranks=ranks_by_id(answers.truth.ids, rank) if ranks else None,
    )
    if withheld:
        scored = replace(scored, guesses=scored.guesses.without_probabilities())
    outputs.write(scored.guesses, loaded)
    return result.carrying(candidates=partial(_ranked_candidates, scored))


def _ranked_candidates(scored: Scored) -> dict[str, object]:
    guesses = scored.guesses
    return guesses.columns() | {"is_first_hit": guesses.slot == scored.outcome.rank[guesses.molecule]}


def _score_all(
    models: Sequence[Fitted], training: Training, is_fitted: bool, folds: int, seed: int
) -> list[Scored]:
    """Only the first result is ready for an interval."""
    if is_fitted:
        return [score_fitted(model, training) for model in models]
    policies = [model.policy for model in models]
    first, *others = cross_fit(policies, training, folds, seed)
    return [replace(first, refit=refits(policies[:1], training, seed)[0]), *others]


def _worst_misses(scored: Scored, answers: Sequence[Sequence[str]]) -> list[Miss]:
    guesses, outcome = scored.guesses, scored.outcome
    rows = np.flatnonzero((guesses.slot == 1) & (outcome.rank[guesses.molecule] != 1))
    confidence = -outcome.expected[guesses.molecule] if guesses.probability is None else guesses.probability
    rows = rows[np.argsort(-confidence[rows], kind="stable")[:_MISSES_SHOWN]]
    return [
        Miss(
            molecule_id=guesses.pool.ids[molecule],
            truth=answers[molecule][0],
            guess=guess,
            rank=int(outcome.rank[molecule]) or None,
            in_pool=bool(outcome.in_pool[molecule]),
        )
        for molecule, guess in zip(
            guesses.molecule[rows], guesses.pool.texts(guesses.candidate[rows]), strict=True
        )
    ]
