"""`compare`: which of these policies or submissions is better, and is it more than noise?"""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb
from pathlib import Path

import numpy as np
from pydantic import Field

from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import format_suffix
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, profile_named
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.data.answers import class_labels
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset, molecule_columns
from casmi_spec.data.molecules import read_molecules, require_shared_ids
from casmi_spec.data.resolve import DataSummary
from casmi_spec.data.submission import SubmissionSource
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.evaluation.crossfit import Scored, cross_fit_all
from casmi_spec.evaluation.leaderboard import Leaderboard, check_board, read_leaderboard
from casmi_spec.evaluation.pairs import Pair, compare_pairs, require_enough_permutations, structures_needed
from casmi_spec.evaluation.registration import RegistrationSource, Selection, load_registration, select
from casmi_spec.evaluation.score import lists_for, ranks_of
from casmi_spec.io.read import Source
from casmi_spec.metric.terms import reciprocal
from casmi_spec.policy.class_prior import under_one_prior
from casmi_spec.policy.document import Policy
from casmi_spec.policy.loader import PolicySource, load_policy
from casmi_spec.stats.classes import Blend
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.sample import Sample

_BAKE_OFF: dict[str, dict[str, object]] = {
    "RRF": {"kind": "rrf"},
    "weighted RRF": {"kind": "rrf", "quality_weighted": True},
    "z-sum": {"kind": "z_sum"},
    "CombMNZ": {"kind": "combmnz"},
    "Borda": {"kind": "borda"},
    "calibrated merge": {"kind": "calibrated"},
    "posterior": {"kind": "posterior"},
}
_MOST_ENTRIES = 30


@dataclass(frozen=True)
class Submitted:
    """Marks an entry of `compare` as a submission. A path that ends in .csv needs no marking."""

    source: SubmissionSource
    name: str | None = None


class Entry(Record):
    name: str
    digest: str | None = Field(description="Null for a submission.")
    mrr: float
    ci: Interval
    expected_over_ties: float | None
    forecast: Blend | None


class Comparison(Result):
    n_molecules: int
    masked: bool = Field(
        description="True for runs under masks. Then every mean weighs the classes by the prior."
    )
    entries: list[Entry]
    pairs: list[Pair]
    regressions: list[str] = Field(description="Each significant loss of a later entry to an earlier one.")
    selection: Selection | None
    leaderboard: Leaderboard | None
    reversed_channels: list[str] = Field(description="Those that do far worse than chance.")
    verdict: str
    passed: bool = Field(
        description="False on a departure from a registration or, if asked, on a regression."
    )
    data: DataSummary | None


def compare(
    entries: Sequence[PolicySource | Submitted] = (),
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    bake_off: bool = False,
    fail_on_regression: bool = False,
    registration: RegistrationSource | None = None,
    leaderboard: Mapping[str, float] | None = None,
    leaderboard_size: int = defaults.LEADERBOARD_MOLECULES,
    tried: int | None = None,
    class_prior: Sequence[float] | None = None,
    permutations: int = defaults.PERMUTATIONS,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
    metric: str | None = None,
) -> Comparison:
    """Compare two or more policies (on the same folds) or submissions; each delta is later minus earlier."""
    named = _named(entries, bake_off, metric)
    policies = {name: entry for name, entry in named.items() if isinstance(entry, Policy)}
    profile = _common_profile(list(policies.values()), metric)
    plan = None if registration is None else load_registration(registration)
    require_enough_permutations(permutations, len(named))
    check_board(leaderboard or {}, list(named))
    if policies and len(policies) < len(named) and truth is None and not isinstance(candidates, Dataset):
        raise InputError("a submission is compared on its own molecules; give --candidates and --truth")

    dataset = (
        as_dataset(candidates, truth, molecules, profile.name)
        if policies or isinstance(candidates, Dataset)
        else None
    )
    as_run: list[Policy] = []
    scored: dict[str, Scored] = {}
    reversed_channels: list[str] = []
    if dataset:
        as_run, dataset = under_one_prior(list(policies.values()), dataset, class_prior, forecasts=True)
        answers, sample = dataset.require_answers().truth, dataset.require_answers().sample
    else:
        answers, sample = _answers(truth, molecules, profile, class_prior)
    if fail_on_regression and sample.n_structures < (needed := structures_needed(comb(len(named), 2))):
        raise InputError(
            f"a regression cannot be shown on fewer than {needed} different true structures, and there are "
            f"{sample.n_structures}; give more molecules, or leave out --fail-on-regression"
        )
    if dataset:
        results, reversed_channels = cross_fit_all(as_run, dataset, folds, seed)
        scored = dict(zip(policies, results, strict=True))
    scores = {
        name: _submission_scores(entry, answers, profile)
        if isinstance(entry, Submitted)
        else scored[name].measure
        for name, entry in named.items()
    }
    pairs = compare_pairs(scores, sample, permutations, seed)
    regressions = [pair.verdict for pair in pairs if pair.significant and pair.delta < 0]
    used = {"folds": folds, "seed": seed, "class_prior": sample.shares.tolist()}
    flagged = {
        name: np.isin(answers.ids, own.guesses.flagged(policies[name])) for name, own in scored.items()
    }
    selection = (
        select(plan, {name: policies.get(name) for name in named}, scores, flagged, answers, sample, used)
        if plan
        else None
    )
    cis = sample.intervals(list(scores.values()), seed)
    return Comparison(
        signature=sign(profile, policy="+".join(policy.digest for policy in as_run) or None, seed=seed),
        n_molecules=len(sample),
        masked=sample.masked,
        entries=[
            Entry(
                name=name,
                digest=policies[name].digest if name in policies else None,
                mrr=sample.mean(own),
                ci=ci,
                expected_over_ties=sample.mean(scored[name].outcome.expected) if name in scored else None,
                forecast=None if sample.classes is None else sample.blend(own, seed),
            )
            for (name, own), ci in zip(scores.items(), cis, strict=True)
        ],
        pairs=pairs,
        regressions=regressions,
        selection=selection,
        leaderboard=read_leaderboard(leaderboard, scores, sample, leaderboard_size, tried)
        if leaderboard
        else None,
        reversed_channels=reversed_channels,
        verdict=_verdict({name: sample.mean(own) for name, own in scores.items()}, pairs),
        passed=not (fail_on_regression and regressions) and not (selection and selection.departures),
        data=dataset.summary if dataset else None,
    )


def _named(
    entries: Sequence[PolicySource | Submitted], bake_off: bool, metric: str | None
) -> dict[str, Policy | Submitted]:
    loaded: list[tuple[str, Policy | Submitted]] = []
    for entry in entries:
        is_csv = isinstance(entry, str | os.PathLike) and format_suffix(Path(entry)) == ".csv"
        if isinstance(entry, Submitted) or is_csv:
            submitted = entry if isinstance(entry, Submitted) else Submitted(entry)
            is_file = isinstance(submitted.source, str | os.PathLike)
            loaded.append((submitted.name or (str(submitted.source) if is_file else "submission"), submitted))
        else:
            policy = load_policy(entry)
            loaded.append((policy.name, policy))
    if bake_off:
        # The methods read the channels as the first policy does, so that directions and roles are kept.
        first = next((entry for _, entry in loaded if isinstance(entry, Policy)), None)
        base: dict[str, object] = (first or load_policy()).document() | {"gates": [], "slots": []}
        base["metric"] = metric or base["metric"]
        loaded += [
            (name, load_policy(base | {"name": name, "ranking": ranking}))
            for name, ranking in _BAKE_OFF.items()
        ]
    if not 2 <= len(loaded) <= _MOST_ENTRIES:
        raise InputError(f"give 2 to {_MOST_ENTRIES} policies or submissions to compare, or --bake-off")
    uses = Counter(name for name, _ in loaded)
    return {
        (name if uses[name] == 1 else f"{name} #{at}"): entry for at, (name, entry) in enumerate(loaded, 1)
    }


def _common_profile(policies: Sequence[Policy], metric: str | None) -> MetricProfile:
    metrics = {policy.metric for policy in policies} | ({metric} if metric else set())
    if len(metrics) > 1:
        raise InputError(f"scores under {' and '.join(sorted(metrics))} do not compare; use one metric")
    return profile_named(metrics.pop() if metrics else DEFAULT_METRIC)


def _answers(
    truth: Source | None,
    molecules: Source | None,
    profile: MetricProfile,
    class_prior: Sequence[float] | None,
) -> tuple[Truth, Sample]:
    if truth is None:
        raise InputError("comparing submissions needs the answers; give the truth (--truth)")
    answers = read_truth(truth, profile)
    tables = [answers.molecules] if molecules is None else [answers.molecules, read_molecules(molecules)]
    classes = class_labels(molecule_columns(tables, answers.ids))
    if class_prior is not None and classes is None:
        raise InputError("a class prior was given, but no `class` column has classes 1, 2 or 3; leave it out")
    return answers, Sample.of(answers.groups(), classes).under(class_prior)


def _submission_scores(entry: Submitted, truth: Truth, profile: MetricProfile) -> Measure:
    submission = accepted_submission(entry.source, profile)
    require_shared_ids(submission.lists(), submission.name, truth.ids, truth.molecules.name)
    return Measure(reciprocal(ranks_of(lists_for(submission, truth), truth, profile)))


def _verdict(means: Mapping[str, float], pairs: Sequence[Pair]) -> str:
    if len(pairs) == 1:
        return pairs[0].verdict
    best = max(means, key=means.__getitem__)
    level = [
        pair.earlier if pair.later == best else pair.later
        for pair in pairs
        if best in (pair.earlier, pair.later) and not pair.significant
    ]
    if level:
        return f"{best} scores highest, but cannot be told apart from {', '.join(level)}."
    return f"{best} is better than every other entry."
