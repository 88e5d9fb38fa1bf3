"""What a comparison compares: channels, policies and submissions, each under a name of its own."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from casmi_spec.core.errors import InputError
from casmi_spec.core.files import format_suffix
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, MetricSource, profile_named
from casmi_spec.data.submission import SubmissionSource
from casmi_spec.policy.document import Policy
from casmi_spec.policy.loader import PolicySource, load_policy
from casmi_spec.stages.channels import Channel

_BAKE_OFF: dict[str, dict[str, object]] = {
    "RRF": {"kind": "rrf"},
    "weighted RRF": {"kind": "rrf", "quality_weighted": True},
    "z-sum": {"kind": "z_sum"},
    "CombMNZ": {"kind": "combmnz"},
    "Borda": {"kind": "borda"},
    "calibrated merge": {"kind": "calibrated"},
    "posterior": {"kind": "posterior"},
}
# With more, the default number of permutations could show no difference at all.
_MOST_ENTRIES = 32


@dataclass(frozen=True)
class Submitted:
    """Marks an entry of `compare` as a submission. A path that ends in .csv needs no marking.

    Args:
        source: The submission, in any form that `score` takes.
        name: What the comparison calls it. The default is its path.
    """

    source: SubmissionSource
    name: str | None = None


def loaded(entry: PolicySource | Submitted) -> Policy | Submitted:
    if isinstance(entry, str | os.PathLike) and format_suffix(Path(entry)) == ".csv":
        return Submitted(entry)
    return entry if isinstance(entry, Submitted) else load_policy(entry)


def without_rules(
    given: Sequence[Policy | Submitted], metric: "MetricSource | None" = None, method: str = "RRF"
) -> Policy:
    """A ranking method alone. It reads the channels as the first policy does, so directions and roles are kept."""
    first = next((entry for entry in given if isinstance(entry, Policy)), None)
    base: dict[str, object] = (first or load_policy()).document() | {"gates": [], "slots": [], "levels": None}
    if metric:
        base["metric"] = metric.name if isinstance(metric, MetricProfile) else metric
    return load_policy(base | {"name": method, "ranking": _BAKE_OFF[method]})


def every_method(given: Sequence[Policy | Submitted], metric: "MetricSource | None") -> list[Policy]:
    return [without_rules(given, metric, method) for method in _BAKE_OFF]


def common_profile(policies: Sequence[Policy], metric: "MetricSource | None") -> MetricProfile:
    profiles = {policy.profile for policy in policies} | ({profile_named(metric)} if metric else set())
    if len(profiles) > 1:
        names = " and ".join(sorted(profile.name for profile in profiles))
        raise InputError(f"scores under {names} do not compare; use one metric")
    return profiles.pop() if profiles else profile_named(DEFAULT_METRIC)


def _name_of(entry: Channel | Policy | Submitted) -> str:
    if isinstance(entry, Submitted) and not entry.name:
        return str(entry.source) if isinstance(entry.source, str | os.PathLike) else "submission"
    return str(entry.name)


def named(entries: Sequence[Channel | Policy | Submitted]) -> dict[str, Channel | Policy | Submitted]:
    """Entries that share a name are told apart by their places."""
    if not 2 <= len(entries) <= _MOST_ENTRIES:
        raise InputError(
            f"a comparison takes 2 to {_MOST_ENTRIES} entries, and this one has {len(entries)}; entries come "
            "from --policy, --submission, --channels and --bake-off"
        )
    names = [_name_of(entry) for entry in entries]
    uses = Counter(names)
    return {
        name if uses[name] == 1 else f"{name} #{at}": entry
        for at, (name, entry) in enumerate(zip(names, entries, strict=True), 1)
    }
