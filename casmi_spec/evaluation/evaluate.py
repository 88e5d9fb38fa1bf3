"""`evaluate`: how good are a policy's lists, and where does the rest of the score go?"""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.files import PathLike
from casmi_spec.core.results import Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset, input_paths
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.calibration import Calibration, calibration_of
from casmi_spec.evaluation.crossfit import Scored, cross_fit, score_fitted
from casmi_spec.evaluation.rule_effects import RuleEffect, rule_effects, rules_with_a_target
from casmi_spec.evaluation.score import ranks_by_id
from casmi_spec.evaluation.summary import Measurements, Summary, class_labels, groups_by
from casmi_spec.io.read import Source
from casmi_spec.metric.terms import reciprocal
from casmi_spec.policy.apply import with_channels_of
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import open_training
from casmi_spec.policy.guesses import Outputs
from casmi_spec.policy.loader import PolicySource, policy_files
from casmi_spec.policy.model import FittedModel, ModelSource, model_or_policy
from casmi_spec.stages.direction import warn_of_reversed_channels
from casmi_spec.stages.training import Training
from casmi_spec.stats.classes import Blend, blend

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
    cutoff: int
    hit_curve: list[float] = Field(description="hit@k for k from 1.")
    roles: dict[str, str]
    reversed_channels: list[str] = Field(description="Those that do far worse than chance.")
    by: str | None
    groups: dict[str, Summary]
    forecast: Blend | None = Field(description="The MRR under the class prior, if molecules have classes.")
    rules: list[RuleEffect]
    calibration: Calibration | None
    flagged: list[str]
    worst_misses: list[Miss] = Field(description="Wrong in slot 1; the most confident first.")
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
    class_prior: Sequence[float] = defaults.CLASS_PRIOR,
    ranks: bool = False,
    submission: PathLike | None = None,
    posteriors: PathLike | None = None,
    flagged: PathLike | None = None,
    allow_other_channels: bool = False,
) -> Evaluation:
    """Score a policy (v3 by default) out of fold, or a fitted `model` on molecules that it has not seen.

    With no data, it runs on the bundled, simulated example.
    """
    stored, loaded = model_or_policy(model, policy)
    signature = sign(loaded.profile, policy=loaded.digest, seed=seed)
    outputs = Outputs(submission, posteriors, flagged)
    outputs.check(loaded, [model, *policy_files(policy), *input_paths(candidates, truth, molecules)])
    dataset = as_dataset(candidates, truth, molecules, loaded.metric)
    answers, pool = dataset.require_answers(), dataset.pool
    by = by or ("class" if pool.has_molecule_column("class") else None)
    groups = groups_by(pool.molecule_column(by), by) if by else {}
    if stored:
        stored.refuse_seen(dict(zip(answers.truth.ids, answers.truth.keys, strict=True)))
        dataset = with_channels_of(stored, dataset, allow_other_channels)

    training = open_training(dataset, loaded)
    reversed_channels = warn_of_reversed_channels(training)
    live = rules_with_a_target(loaded, training.search)
    scored, *ablated = _score_all([loaded, *map(loaded.without, live)], training, stored, folds, seed)
    rank, classes = scored.outcome.rank, class_labels(pool.molecule_columns)
    measured = Measurements(
        outcome=scored.outcome,
        in_any_list=training.search.molecules_of(training.hit & training.search.admitted),
        no_skill=scored.no_skill,
        channels={channel.name: training.alone(channel) for channel in training.search.channels},
        group=answers.group,
    )
    result = Evaluation(
        **dict(measured.summary(np.ones(pool.n_molecules, dtype=bool), seed)),
        signature=signature,
        policy=loaded.name,
        folds=min(folds, len(np.unique(answers.group))) if loaded.needs_fit() and not stored else None,
        cutoff=pool.profile.cutoff,
        hit_curve=(np.bincount(rank, minlength=pool.profile.cutoff + 1)[1:].cumsum() / len(rank)).tolist(),
        roles={channel.name: channel.rule.role for channel in training.search.channels},
        reversed_channels=reversed_channels,
        by=by,
        groups={label: measured.summary(own, seed) for label, own in groups.items()},
        forecast=None
        if classes is None
        else blend(reciprocal(rank), classes, answers.group, class_prior, seed),
        rules=rule_effects(loaded, scored, dict(zip(live, ablated, strict=True)), training.search),
        calibration=calibration_of(scored),
        flagged=scored.guesses.flagged(loaded),
        worst_misses=_worst_misses(scored, answers.truth.answers),
        data=dataset.summary,
        ranks=ranks_by_id(answers.truth.ids, rank) if ranks else None,
    )
    outputs.write(scored.guesses, loaded)
    return result


def _score_all(
    policies: Sequence[Policy], data: Training, model: FittedModel | None, folds: int, seed: int
) -> list[Scored]:
    if model is None:
        return cross_fit(policies, data, folds, seed)
    return [score_fitted(model.fitted.having(policy=policy), data) for policy in policies]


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
