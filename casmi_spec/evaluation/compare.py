"""`compare`: which of these engines, policies or submissions is better, and is it more than noise?"""

from collections.abc import Mapping, Sequence
from math import comb

import numpy as np

from casmi_spec.core import defaults
from casmi_spec.core.arrays import Array, Bools
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import MetricProfile, MetricSource
from casmi_spec.data.answers import class_labels
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset
from casmi_spec.data.inputs import molecule_columns
from casmi_spec.data.molecules import read_molecules
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.evaluation.comparison import Comparison, entry_of, verdict_on
from casmi_spec.evaluation.crossfit import cross_fit_all
from casmi_spec.evaluation.entries import (
    Submitted,
    common_profile,
    every_method,
    loaded,
    named,
    without_rules,
)
from casmi_spec.evaluation.leaderboard import check_board, read_leaderboard
from casmi_spec.evaluation.pairs import require_enough_permutations, structures_needed
from casmi_spec.evaluation.performance import Performance
from casmi_spec.evaluation.registration import RegistrationSource, load_registration, select
from casmi_spec.evaluation.standings import Standings
from casmi_spec.evaluation.summary import groups_by
from casmi_spec.evaluation.traits import values_by
from casmi_spec.io.source import Source
from casmi_spec.policy.class_prior import under_one_prior
from casmi_spec.policy.document import Policy, sign_policies
from casmi_spec.policy.engine import as_read_by, open_training
from casmi_spec.policy.loader import PolicySource
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.direction import refuse_undeclared_directions, warn_of_reversed_channels
from casmi_spec.stats.sample import Sample


def compare(
    entries: Sequence[PolicySource | Submitted] = (),
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    channels: bool = False,
    by: str | None = None,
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
    metric: "MetricSource | None" = None,
) -> Comparison:
    """Compare engines, policies and submissions on the same molecules, and tell real differences from noise.

    Each difference is the later entry minus the earlier. With no data, it runs on the bundled, simulated example.

    Args:
        entries: Policies, and submissions. A submission is a path that ends in .csv, or is marked as `Submitted`.
        candidates: The engines' scored candidates, a loaded dataset, or the three runs under masks.
        truth: A table with the answer for each molecule.
        molecules: A table with more columns for each molecule, such as its class.
        channels: Put each channel alone before the other entries. Every figure is then expected over ties.
        by: Also compare within groups, by a column of the truth or the molecules, or by a trait of the answers:
            "mass", "rings" or "np_likeness". The default is the novelty class, where molecules have one.
        bake_off: Add every ranking method as an entry, without gates or slot rules.
        fail_on_regression: Do not pass if a policy or a submission is significantly worse than an earlier entry.
        registration: A plan that `register` wrote. Entries are picked by it, and any departure from it fails.
        leaderboard: The score that entries got on a leaderboard, by their names.
        leaderboard_size: The number of molecules that the leaderboard scores.
        tried: How many entries were sent to the leaderboard. The default is the number of scores given.
        class_prior: The shares of classes 1, 2 and 3 among your unknowns. The default is the policies' own.
        permutations: The number of random draws behind each p-value.
        folds: The number of folds in which a policy that learns is fitted and scored. All policies share them.
        seed: Sets the folds and the resampling.
        metric: The name of a metric profile, or a YAML file that declares one. The default is the policies' own.
    """
    given = [loaded(entry) for entry in entries]
    if bake_off:
        given += every_method(given, metric)
    policies = [entry for entry in given if isinstance(entry, Policy)]
    if isinstance(candidates, Dataset) and not policies:
        metric = metric or candidates.pool.profile
    profile = common_profile(policies, metric)
    plan = None if registration is None else load_registration(registration)
    if channels and plan:
        raise InputError("a registered plan has no channels among its entries; leave out --channels")
    if not channels and len(given) < 2:
        raise InputError(
            "give two or more entries with --policy or --submission, or use --channels or --bake-off"
        )
    if fail_on_regression and not given:
        raise InputError("only a policy or a submission can regress; give --policy or --submission")
    needs_data = channels or bool(policies) or isinstance(candidates, Dataset)
    if needs_data and len(policies) < len(given) and truth is None and not isinstance(candidates, Dataset):
        raise InputError("a submission is compared on its own molecules; give --candidates and --truth")

    dataset = training = None
    if needs_data:
        reader = without_rules(given)
        dataset = as_read_by(reader, as_dataset(candidates, truth, molecules, profile))
        policies, dataset = under_one_prior(policies, dataset, class_prior, forecasts=True)
        answers, sample = dataset.require_answers().truth, dataset.require_answers().sample
        columns = dataset.pool.molecule_columns
        training = open_training(dataset, reader) if channels else None
    else:
        answers, sample, columns = _answers(truth, molecules, profile, class_prior)
    entry_named = named([*(training.search.channels if training else ()), *given])
    policy_named = {name: entry for name, entry in entry_named.items() if isinstance(entry, Policy)}
    _require_a_possible_verdict(len(entry_named), sample, permutations, fail_on_regression)
    check_board(leaderboard or {}, list(entry_named))
    by, groups, by_is_computed = _groups(by, columns, answers, sample)

    if dataset and training:
        refuse_undeclared_directions(training, dataset.channels)

    results, reversed_channels = cross_fit_all(policies, dataset, folds, seed) if dataset else ([], [])
    scored = dict(zip(policy_named, results, strict=True))
    if training:
        reversed_channels = sorted(
            {*reversed_channels, *warn_of_reversed_channels(training, reversed_channels)}
        )
    performances = {}
    for name, entry in entry_named.items():
        if isinstance(entry, Submitted):
            performances[name] = Performance.of_submission(entry.source, answers, profile)
        elif isinstance(entry, Policy):
            performances[name] = Performance.of_policy(scored[name], profile.cutoff, over_ties=channels)
        elif training:
            performances[name] = Performance.of_channel(entry, training)

    standings = Standings(performances, sample, profile.hit_at, permutations, seed)
    pairs, scores = standings.pairs, {name: own.score for name, own in performances.items()}
    rows = [entry_of(row, entry_named[row.name], standings) for row in standings.entries]
    losses = (pair for pair in pairs if pair.significant and pair.delta < 0)
    regressions = [pair.verdict for pair in losses if not isinstance(entry_named[pair.later], Channel)]
    selection = None
    if plan:
        used = {"folds": folds, "seed": seed, "class_prior": sample.shares.tolist()}
        flagged = {
            name: np.isin(answers.ids, own.guesses.flagged(policy_named[name]))
            for name, own in scored.items()
        }
        registered = {name: policy_named.get(name) for name in entry_named}
        selection = select(plan, registered, scores, flagged, answers, sample, used)
    answered = [own.answered for name, own in performances.items() if name not in policy_named]
    return Comparison(
        signature=sign_policies(profile, policies, seed),
        n_molecules=len(sample),
        cutoff=profile.cutoff,
        masked=sample.masked,
        over_ties=channels,
        entries=rows,
        pairs=pairs,
        answered_by_all=standings.subset(np.all(answered, axis=0)) if channels else None,
        by=by,
        by_is_computed=by_is_computed,
        groups={label: standings.subset(own) for label, own in groups.items()},
        regressions=regressions,
        selection=selection,
        leaderboard=read_leaderboard(leaderboard, scores, sample, leaderboard_size, tried)
        if leaderboard
        else None,
        reversed_channels=reversed_channels,
        verdict=verdict_on(rows, pairs),
        passed=not (fail_on_regression and regressions) and not (selection and selection.departures),
        data=dataset.summary if dataset else None,
    )


def _answers(
    truth: Source | None,
    molecules: Source | None,
    profile: MetricProfile,
    class_prior: Sequence[float] | None,
) -> tuple[Truth, Sample, Mapping[str, Array]]:
    if truth is None:
        raise InputError("comparing submissions needs the answers; give the truth (--truth)")
    answers = read_truth(truth, profile)
    tables = [answers.molecules] if molecules is None else [answers.molecules, read_molecules(molecules)]
    columns = molecule_columns(tables, answers.ids)
    classes = class_labels(columns)
    if class_prior is not None and classes is None:
        raise InputError("a class prior was given, but no `class` column has classes 1, 2 or 3; leave it out")
    return answers, Sample.of(answers.groups(), classes).under(class_prior), columns


def _require_a_possible_verdict(n_entries: int, sample: Sample, permutations: int, is_a_check: bool) -> None:
    require_enough_permutations(permutations, n_entries)
    if is_a_check and sample.n_structures < (needed := structures_needed(comb(n_entries, 2))):
        raise InputError(
            f"a regression cannot be shown on fewer than {needed} different true structures, and there are "
            f"{sample.n_structures}; give more molecules, or leave out --fail-on-regression"
        )


def _groups(
    by: str | None, columns: Mapping[str, Array], truth: Truth, sample: Sample
) -> tuple[str | None, dict[str, Bools], bool]:
    if by:
        values, is_computed = values_by(by, columns, truth)
        return by, groups_by(values, by), is_computed
    if sample.classes is None:
        return None, {}, False
    return "class", groups_by(sample.classes, "class"), False
