"""Pre-registration: fix what will be compared, on what, and how the winner is picked, before looking."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.core import defaults, limits
from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.core.document import read_json, validated
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite, write_text
from casmi_spec.core.results import Record, Result
from casmi_spec.core.yaml import Document
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.io.source import Source
from casmi_spec.policy.class_prior import policies_prior
from casmi_spec.policy.document import Policy, sign_policies
from casmi_spec.policy.loader import PolicySource, load_policy, policy_files
from casmi_spec.stats.classes import CLASSES, class_shares
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.sample import Sample

Criterion = Literal["mrr", "blend", "worst-class", "hit@1"]
_STANDARD_ERRORS = 2


class RegisteredPolicy(Record):
    name: str
    digest: str


class Registration(Result):
    format_version: Literal[1]
    registered_at: str = Field(description="In UTC, by the clock of the machine that wrote it.")
    policies: list[RegisteredPolicy] = Field(min_length=1)
    holdout: str = Field(description="A digest of the truth's ids and keys.")
    criterion: Criterion
    picks: int = Field(ge=1)
    rescue_fraction: float = Field(ge=0, lt=1, description="The share of molecules that a policy may flag.")
    class_prior: list[float]
    folds: int = Field(ge=2)
    seed: int = Field(ge=0)


class RegisteredPicks(Record):
    criterion: Criterion
    values: dict[str, float] = Field(description="For the registered entries only.")
    picks: list[str]
    departures: list[str]


RegistrationSource = Registration | PathLike


def holdout_digest(truth: Truth) -> str:
    # A run under masks is the same holdout three times over, under the same written ids.
    lines = {
        f"{name.strip()}\t{','.join(sorted(keys))}"
        for name, keys in zip(truth.written_ids, truth.keys, strict=True)
    }
    return sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]


def register(
    policies: Sequence[PolicySource],
    truth: Source,
    output: PathLike | None = None,
    *,
    criterion: Criterion = "mrr",
    picks: int = 1,
    rescue_fraction: float = 0.0,
    class_prior: Sequence[float] | None = None,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
) -> Registration:
    """Record the plan of a comparison before looking at its result. An existing record is never replaced.

    Args:
        policies: The policies that will be compared.
        truth: The answers of the holdout that they will be compared on.
        output: Where to write the record, as JSON.
        criterion: How the winners will be picked: `mrr`, `blend`, `worst-class` or `hit@1`.
        picks: How many policies will be picked.
        rescue_fraction: The share of the molecules that a policy may flag.
        class_prior: The shares of novelty classes 1, 2 and 3. The default is the policies' own.
        folds: The number of folds that the comparison will have.
        seed: The seed that it will have.
    """
    refuse_overwrite([output], [truth, *policy_files(*policies)])
    if output is not None and Path(output).exists():
        raise InputError(f"{output}: exists, and a registration is never replaced; choose another path")
    loaded = [load_policy(policy) for policy in policies]
    if len({policy.profile for policy in loaded}) != 1 or picks > len(loaded):
        raise InputError("register one or more policies of one metric, and no more picks than policies")
    profile = loaded[0].profile
    prior = (policies_prior(loaded) or defaults.CLASS_PRIOR) if class_prior is None else class_prior
    fields = {
        "signature": sign_policies(profile, loaded, seed),
        "format_version": 1,
        "registered_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "policies": [RegisteredPolicy(name=policy.name, digest=policy.digest) for policy in loaded],
        "holdout": holdout_digest(read_truth(truth, profile)),
        "criterion": criterion,
        "picks": picks,
        "rescue_fraction": rescue_fraction,
        "class_prior": class_shares(prior).tolist(),
        "folds": folds,
        "seed": seed,
    }
    registration = validated(Registration, Document("registration", fields))
    if output is not None:
        write_text(output, registration.model_dump_json(indent=1) + "\n")
    return registration


def load_registration(source: RegistrationSource) -> Registration:
    if not isinstance(source, str | os.PathLike):
        return source
    return validated(Registration, read_json(Path(source), limits.POLICY_BYTES))


def select(
    plan: Registration,
    entries: Mapping[str, Policy | None],
    scores: Mapping[str, Measure],
    flagged: Mapping[str, Bools],
    truth: Truth,
    sample: Sample,
    used: Mapping[str, object],
) -> RegisteredPicks:
    """Pick by the plan. `used` holds the folds, seed and class prior that the comparison really had."""
    digests = {name: policy and policy.digest for name, policy in entries.items()}
    planned = {policy.digest for policy in plan.policies}
    departures = [
        f"{name} was not registered, or has changed since" for name in entries if digests[name] not in planned
    ]
    departures += [
        f"{each.name} was registered but is not compared"
        for each in plan.policies
        if each.digest not in digests.values()
    ]
    if holdout_digest(truth) != plan.holdout:
        departures.append("the holdout is not the one that was registered")
    departures += [
        f"{name} is {value}, but {getattr(plan, name)} was registered"
        for name, value in used.items()
        if not np.allclose(np.array(value), getattr(plan, name))
    ]
    share = plan.rescue_fraction
    # A firing rate is fixed on the training folds, so out of fold it holds only up to sampling.
    most = share + _STANDARD_ERRORS * np.sqrt(share * (1 - share) / sample.n_structures)
    departures += [
        f"{name} flags {fraction:.2f} of the molecules, but a rescue fraction of {share:g} was registered"
        for name, molecules in flagged.items()
        if (fraction := sample.mean(molecules)) > most
    ]
    values = {name: _value(plan, scores[name].values, sample) for name in entries if digests[name] in planned}
    distinct = {digests[name]: name for name in reversed(values)}
    ranked = sorted(distinct.values(), key=lambda name: (-values[name], digests[name]))
    return RegisteredPicks(
        criterion=plan.criterion, values=values, picks=ranked[: plan.picks], departures=departures
    )


def _value(plan: Registration, scores: Floats, sample: Sample) -> float:
    planned = sample.under(plan.class_prior)
    if plan.criterion in ("mrr", "hit@1"):
        return planned.mean(scores if plan.criterion == "mrr" else scores == 1)
    if planned.unmeasured:
        raise InputError(
            f"the registered criterion {plan.criterion!r} needs molecules of each class, in a `class` column"
        )
    if plan.criterion == "blend":
        return planned.blended.mean(scores)
    needed = (
        np.asarray(sample.classes == label)
        for label, share in zip(CLASSES, plan.class_prior, strict=True)
        if share
    )
    return min(planned.take(own).mean(scores[own]) for own in needed)
