"""Fitting and running a policy on arrays. `run` is given no truth, so it cannot use any."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.core.arrays import Bools
from casmi_spec.core.errors import log
from casmi_spec.data.dataset import Dataset
from casmi_spec.policy.document import Policy
from casmi_spec.policy.suitability import (
    notes_on,
    refuse_hidden_columns,
    refuse_misspelt_names,
    refuse_wrong_scales,
)
from casmi_spec.stages.base import PolicyPart, fitted
from casmi_spec.stages.channels import rule_for
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking import Ranking
from casmi_spec.stages.search import Probabilities, Search
from casmi_spec.stages.training import Training


class Fitted(PolicyPart):
    policy: Policy
    first_pass: Ranking | None = None


@dataclass(frozen=True)
class Run:
    lists: Lists
    fired: dict[str, Bools]
    """By rule: the molecules on which a gate acted, or whose list a slot rule changed."""
    steps: list[tuple[str, Search | Lists]]
    """The state after each rule and the ranking, if a trace was asked for."""


def as_read_by(policy: Policy, dataset: Dataset) -> Dataset:
    """With each channel cut at the policy's depth. Call it first, so that no structure past that is ever parsed."""
    rules = {name: rule_for(name, declared, policy.channels) for name, declared in dataset.channels.items()}
    return dataset.read_to(
        {
            name: (rule.depth, rule.lower_is_better and name not in dataset.rank_only)
            for name, rule in rules.items()
            if rule.depth
        }
    )


def open_search(dataset: Dataset, policy: Policy, absent_channels: Collection[str] = ()) -> Search:
    """The dataset as the policy reads it. `absent_channels` are known to exist, so their names are no slips."""
    refuse_misspelt_names(policy, [*dataset.channels, *absent_channels])
    dataset = as_read_by(policy, dataset)
    # Sorting the channels is most of a simple policy's cost, so the last reading of them is kept.
    rules, search = dataset.memo.get("search", (None, None))
    if not isinstance(search, Search) or rules != policy.channels:
        search = Search.open(dataset.pool, dataset.listings, policy.channels)
        dataset.memo["search"] = policy.channels, search
    refuse_wrong_scales(policy, search, dataset)
    said = dataset.memo.setdefault("notes", set())
    for level, note in notes_on(policy, search):
        if note not in said:
            said.add(note)
            log.log(level, note)
    return search


def open_training(dataset: Dataset, policy: Policy, search: Search | None = None) -> Training:
    """`search` is for a caller that has opened it already."""
    refuse_hidden_columns(policy)
    return Training.of(search or open_search(dataset, policy), as_read_by(policy, dataset).require_answers())


def _first_pass_search(search: Search, policy: Policy) -> Search:
    return search.with_channels(
        channel for channel in search.channels if channel.rule.role in policy.first_pass
    )


def _with_first_pass(search: Search, policy: Policy, ranking: Ranking | None) -> Search:
    if not policy.reads_first_pass:
        return search
    return replace(search, first_pass=fitted(ranking).apply(_first_pass_search(search, policy)))


def unfitted(policy: Policy) -> Fitted:
    return Fitted(policy=policy, first_pass=policy.ranking if policy.reads_first_pass else None)


def fit_policy(policy: Policy, training: Training) -> Fitted:
    """Each stage is fitted on what the stages before it let through: the pool that it will face."""
    first_pass = None
    if policy.reads_first_pass:
        first_pass = policy.ranking.fit(training.on(_first_pass_search(training.search, policy)))
    training = training.on(_with_first_pass(training.search, policy, first_pass))
    gates = []
    for gate in policy.gates:
        gates.append(gate.fit(training, policy.ranking))
        training = training.on(gates[-1].apply(training.search).search)
    ranking = policy.ranking.fit(training)
    slots = list(policy.slots)
    if any(rule.needs_fit() for rule in slots):
        lists = _ranked(training.search, ranking)
        for index, rule in enumerate(slots):
            slots[index] = rule.fit(training, lists)
            lists = slots[index].apply(lists)
    return Fitted(policy=policy.having(gates=gates, ranking=ranking, slots=slots), first_pass=first_pass)


def _ranked(search: Search, ranking: Ranking) -> Lists:
    return Lists.ranked(search, ranking.apply(search)).arranged()


def run(model: Fitted, search: Search, *, trace: bool = False) -> Run:
    policy = model.policy
    search = _with_first_pass(search, policy, model.first_pass)
    names = iter(policy.rule_names)
    never = np.zeros(search.pool.n_molecules, dtype=bool)
    fired: dict[str, Bools] = {}
    steps: list[tuple[str, Search | Lists]] = []

    def record(name: str, state: Search | Lists) -> None:
        if trace:
            steps.append((name, state))

    # With no fit there are no probabilities, and a rule that needs them is left idle.
    for gate, name in zip(policy.gates, names, strict=False):
        idle = gate.needs_probabilities and not isinstance(search.first_pass, Probabilities)
        search, fired[name] = (search, never) if idle else gate.apply(search)
        record(name, search)
    lists = _ranked(search, policy.ranking)
    record("ranking", lists)
    for rule, name in zip(policy.slots, names, strict=True):
        before = lists
        if not rule.needs_probabilities or isinstance(lists.scores, Probabilities):
            lists = rule.apply(lists)
        fired[name] = lists.differs_from(before)
        record(name, lists)
    return Run(lists, fired, steps)
