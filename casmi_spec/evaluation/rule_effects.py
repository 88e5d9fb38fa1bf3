"""What did each rule do, and what would the score be without it?"""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.core.results import Record
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.metric.terms import reciprocal
from casmi_spec.policy.document import Policy
from casmi_spec.policy.suitability import idle_rules
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted
from casmi_spec.stages.training import Training


class RuleEffect(Record):
    name: str
    status: Literal["fired", "never-fired", "channel-absent"]
    absent: list[str] = Field(description="The roles and patterns that it names and that match no channel.")
    fired: int = Field(description="Molecules on which a gate acted, or whose list a slot rule changed.")
    won: int = Field(description="Molecules that score higher with it than without.")
    lost: int
    mrr_without: float


def rules_with_a_target(policy: Policy, search: Search) -> list[str]:
    """All but those that act on channels which are not there, and so cannot change anything."""
    return [
        name
        for name, rule in policy.rules.items()
        if not isinstance(rule.action, Targeted) or rule.action.channels(search)
    ]


def rule_effects(
    policy: Policy, scored: Scored, without: Mapping[str, Scored], training: Training
) -> list[RuleEffect]:
    """`without` holds the policy's lists with each rule left out, for the rules that could have acted."""
    fired = {name: int(molecules.sum()) for name, molecules in scored.guesses.fired.items()}
    with_all = reciprocal(scored.outcome.rank)
    idle, effects = idle_rules(policy, training.search), []
    for name in policy.rules:
        absent = idle.get(name, [])
        other = reciprocal(without.get(name, scored).outcome.rank)
        effects.append(
            RuleEffect(
                name=name,
                status="fired" if fired[name] else "channel-absent" if absent else "never-fired",
                absent=absent,
                fired=fired[name],
                won=int(np.count_nonzero(with_all > other)),
                lost=int(np.count_nonzero(with_all < other)),
                mrr_without=training.sample.mean(other),
            )
        )
    return effects
