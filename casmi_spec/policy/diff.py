"""`policy diff`: what two policies do differently, whatever their layout and defaults."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field, JsonValue

from casmi_spec.core.results import Record, Result
from casmi_spec.policy.document import Policy, sign_policies
from casmi_spec.policy.loader import PolicySource, load_policy


class Difference(Record):
    path: str
    first: JsonValue = Field(description="Null where the policy does not have it.")
    second: JsonValue


class PolicyDiff(Result):
    names: tuple[str, str]
    same: bool = Field(description="Whether they have one digest.")
    differences: list[Difference]


def diff_policies(first: PolicySource, second: PolicySource) -> PolicyDiff:
    """List what two policies do differently.

    Rules are matched by name and channel entries by pattern, so that an insertion shows as one difference.

    Args:
        first: A policy, its path or a shipped name.
        second: The policy to compare it with.
    """
    one, other = load_policy(first), load_policy(second)
    return PolicyDiff(
        signature=sign_policies(one.profile, [one, other]),
        names=(one.name, other.name),
        same=one.digest == other.digest,
        differences=list(_differences("", _by_name(one), _by_name(other))),
    )


def _by_name(policy: Policy) -> dict[str, Any]:
    document = policy.document()
    del document["name"], document["description"]
    names = iter(policy.rule_names)
    for phase in ("gates", "slots"):
        document[phase] = {next(names): rule for rule in document[phase]}
    channels: dict[str, Any] = {}
    for rule in document["channels"]:
        channels.setdefault(rule.pop("match"), rule)
    return document | {"channels": channels}


def _differences(path: str, first: Any, second: Any) -> Iterator[Difference]:
    if isinstance(first, dict) and isinstance(second, dict) and first.get("kind") == second.get("kind"):
        orders = [key for key in first if key in second], [key for key in second if key in first]
        if orders[0] != orders[1]:
            yield Difference(path=f"{path} (order)", first=[*orders[0]], second=[*orders[1]])
        for key in first | second:
            yield from _differences(f"{path}.{key}".lstrip("."), first.get(key), second.get(key))
    elif first != second:
        yield Difference(path=path, first=first, second=second)
