"""`policy check`: rules that are valid but can never act, fight each other, or are known to lose score."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from casmi_spec.chem.release import sign
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import CASMI26
from casmi_spec.core.results import Record, Result
from casmi_spec.data.declarations import ROLES
from casmi_spec.policy.document import Policy
from casmi_spec.policy.loader import PolicySource, load_policy, policy_files
from casmi_spec.policy.suitability import hidden_columns_read
from casmi_spec.stages.channels import matches
from casmi_spec.stages.conditions import AllOf, AnyOf, Condition, Predicate, Rule
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.gates.boost import Boost
from casmi_spec.stages.gates.earliest_slot import EarliestSlot
from casmi_spec.stages.gates.exclude import Exclude
from casmi_spec.stages.gates.mute import Mute
from casmi_spec.stages.gates.weigh import Weigh
from casmi_spec.stages.slots.break_even import BreakEven
from casmi_spec.stages.slots.place import Place
from casmi_spec.stages.target import Targeted

# From this slot on, break-even thresholds are flat and tiny, so a fixed share of slots costs next to nothing.
_FIRST_CHEAP_SLOT = 11


class Problem(Record):
    code: str
    rule: str | None
    message: str


class PolicyCheck(Result):
    valid: bool
    passed: bool
    findings: list[Problem]


def check_policy(policy: PolicySource, *, strict: bool = False) -> PolicyCheck:
    """Validate a policy, and find rules that can never act, fight each other or are known to lose score.

    Args:
        policy: A policy, its path or a shipped name.
        strict: Fail on any finding, and not only on an invalid policy.
    """
    policy_files(policy)
    try:
        loaded = load_policy(policy)
    except InputError as error:
        findings = [Problem(code="invalid", rule=None, message=line) for line in str(error).splitlines()]
        return PolicyCheck(signature=sign(CASMI26), valid=False, passed=False, findings=findings)
    findings = [*_shadowed_channels(loaded), *_single_rules(loaded), *_rule_pairs(loaded)]
    return PolicyCheck(
        signature=loaded.sign(),
        valid=True,
        passed=not (strict and findings),
        findings=findings,
    )


def _shadowed_channels(policy: Policy) -> Iterator[Problem]:
    for earlier, later in combinations(policy.channels, 2):
        # With `from_table`, a declared role can take a channel past the earlier entry, whatever its name.
        by_role = earlier.from_table or (later.from_table and earlier.match != "*")
        if matches(later.match, earlier.match) and "?" not in earlier.match and not by_role:
            message = (
                f"channels: {later.match!r} is never reached, as {earlier.match!r} comes first; swap them"
            )
            yield Problem(code="dead-rule", rule=None, message=message)


def _single_rules(policy: Policy) -> Iterator[Problem]:
    cutoff = policy.profile.cutoff
    for name, rule in policy.rules.items():
        for reason in _reasons_dead(rule, policy):
            yield Problem(code="dead-rule", rule=name, message=f"it can never act: {reason}")
        if isinstance(rule, Place) and rule.when is None and rule.slots[0] < min(_FIRST_CHEAP_SLOT, cutoff):
            message = (
                f"it gives away slot {rule.slots[0]} whatever the candidate's chance, which above slot "
                f"{_FIRST_CHEAP_SLOT} usually loses more than it gains; add a condition, or use break_even"
            )
            yield Problem(code="fixed-quota", rule=name, message=message)
        if hidden_columns_read(rule):
            message = (
                "it reads the novelty class, which is not known for a real unknown, so it cannot be scored"
            )
            yield Problem(code="reads-class", rule=name, message=message)
        floors = rule.floors if isinstance(rule, BreakEven) and not isinstance(rule.floors, str) else []
        if any(later > earlier for earlier, later in pairwise(floors)):
            message = "its floors rise, but a candidate that clears one slot's floor may take any later slot"
            yield Problem(code="rising-floors", rule=name, message=message)


def _reasons_dead(rule: Rule, policy: Policy) -> Iterator[str]:
    given = {channel.role for channel in policy.channels}
    named: set[str | None] = {part.role for part in rule.parts() if isinstance(part, Targeted)}
    named |= {name for part in rule.parts() if isinstance(part, Quantity) for name in part.channel_names}
    for role in ROLES:
        if role in named and role not in given:
            yield f"no entry of `channels` gives the role {role!r}"
    cap = getattr(policy.ranking, "detection_cap", None) or getattr(policy.ranking, "confidence_cap", 1.0)
    if rule.when and _is_impossible([rule.when], cap):
        yield f"no value can meet its condition (confidence is capped at {cap:g})"
    action, cutoff = rule.action, policy.profile.cutoff
    if (
        (isinstance(action, EarliestSlot) and action.slot == 1)
        or (isinstance(action, Weigh) and action.by == 1)
        or (isinstance(action, Boost) and action.by == 0)
    ):
        yield "it changes nothing"
    if isinstance(action, Place) and action.slots[0] > cutoff and not action.only:
        yield f"there are only {cutoff} slots"


def _is_impossible(conditions: Sequence[Condition], cap: float) -> bool:
    """Whether the conditions can be seen never to hold together."""
    if inner := [each for condition in conditions if isinstance(condition, AllOf) for each in condition.all]:
        return _is_impossible([*inner, *(each for each in conditions if not isinstance(each, AllOf))], cap)
    if any(
        isinstance(each, AnyOf) and all(_is_impossible([one], cap) for one in each.any) for each in conditions
    ):
        return True
    ranges: dict[tuple[str | None, ...], tuple[float, float]] = {}
    for test in (each for each in conditions if isinstance(each, Predicate)):
        quantity = test.feature, test.column, test.of, test.versus
        low, high = ranges.get(
            quantity, (0.0, cap) if test.first_pass == "probabilities" else (-math.inf, math.inf)
        )
        lows = low, test.at_least, None if test.above is None else math.nextafter(test.above, math.inf)
        highs = high, test.at_most, None if test.below is None else math.nextafter(test.below, -math.inf)
        ranges[quantity] = max(x for x in lows if x is not None), min(x for x in highs if x is not None)
    return any(low > high for low, high in ranges.values())


def _are_opposites(first: Condition | None, second: Condition | None) -> bool:
    if first is None or second is None:
        return False
    negated = getattr(first, "negated", None) == second or getattr(second, "negated", None) == first
    return negated or _is_impossible([first, second], 1.0)


def _rule_pairs(policy: Policy) -> Iterator[Problem]:
    for (earlier_name, earlier), (name, rule) in combinations(policy.rules.items(), 2):
        first, second = earlier.action, rule.action
        if not (isinstance(first, Targeted) and isinstance(second, Targeted)) or _are_opposites(
            earlier.when, rule.when
        ):
            continue
        same_target = (first.role, first.channel) == (second.role, second.channel)
        removes = isinstance(first, Exclude) or (isinstance(first, Mute) and not first.keep_top)
        if same_target and removes and earlier.when is None and (first.role or isinstance(first, Mute)):
            yield Problem(
                code="dead-rule", rule=name, message=f"{earlier_name} always removes what it acts on"
            )
        elif not isinstance(second, Place):
            continue
        elif isinstance(first, EarliestSlot) and same_target and second.slots[0] < first.slot:
            message = f"it gives slot {second.slots[0]} to candidates that {earlier_name} bars from it; the gate wins"
            yield Problem(code="conflict", rule=name, message=message)
        elif (
            isinstance(first, Place) and not same_target and (shared := set(first.slots) & set(second.slots))
        ):
            message = f"it and {earlier_name} both give away slot {min(shared)}; the later rule wins"
            yield Problem(code="conflict", rule=name, message=message)
