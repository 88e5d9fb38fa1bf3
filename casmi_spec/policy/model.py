"""`fit`, and the model file that it writes: JSON, never a pickle."""

import os
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from casmi_spec.core import limits
from casmi_spec.core.document import read_json, validated
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.files import PathLike, refuse_overwrite, require_suffix, write_text
from casmi_spec.core.results import Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, input_paths
from casmi_spec.io.source import Source
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Fitted, fit_policy, open_training
from casmi_spec.policy.inputs import InputRecord, inputs_of
from casmi_spec.policy.loader import PolicySource, load_policy, policy_files
from casmi_spec.policy.study import load_study
from casmi_spec.stages.direction import warn_of_reversed_channels
from casmi_spec.stages.ranking import Ranking


class FittedModel(Result):
    """A policy with everything that it learns filled in."""

    format_version: Literal[1, 2]
    policy: Policy
    first_pass: Ranking | None = None
    channels: list[str] = Field(description="The channels of the training data.")
    rank_only: list[str] = Field(description="Those of them that gave ranks, not scores.")
    n_molecules: int
    simulated_example: bool = Field(description="True if it was fitted on the bundled, simulated example.")
    fitted_on: list[str] = Field(
        description="Digests of the training answers' keys, so that none is scored again."
    )
    inputs: InputRecord | None = Field(
        default=None, description="What the training data looked like. Format version 1 does not have it."
    )

    @property
    def fitted(self) -> Fitted:
        return Fitted(policy=self.policy, first_pass=self.first_pass)

    def save(self, path: PathLike, inputs: Iterable[object] = ()) -> None:
        _require_json(path)
        write_text(path, self.model_dump_json(indent=1, by_alias=True) + "\n", inputs)

    def refuse_seen(self, answers: Mapping[str, Iterable[str]]) -> None:
        """`answers` holds the keys of each molecule that is about to be scored."""
        seen = set(self.fitted_on)
        again = [name for name, keys in answers.items() if not seen.isdisjoint(_digests(keys))]
        if again:
            raise InputError(
                f"the model was fitted on the structures of {counted(len(again), 'molecule')} of this truth "
                f"({examples(again)}), so its score here would flatter it; use other molecules, or evaluate "
                "the policy, which cross-fits"
            )


ModelSource = FittedModel | PathLike


def _require_json(path: PathLike | None) -> None:
    require_suffix(path, (".json",), "a model is JSON")


def _digests(keys: Iterable[str]) -> list[str]:
    return [sha256(key.encode()).hexdigest()[:16] for key in keys]


def fit(
    policy: PolicySource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    output: PathLike | None = None,
    class_prior: Sequence[float] | None = None,
) -> FittedModel:
    """Fit a policy on all the molecules given, whose answers are known.

    Args:
        policy: A policy, its path or a shipped name. The default is the recommended policy.
        candidates: The engines' scored candidates, runs under `Masks`, or a dataset that `load_dataset` has read.
        truth: The answers.
        molecules: A table of what else is known of each molecule, such as its adduct.
        output: Where to write the model, as JSON.
        class_prior: The shares of novelty classes 1, 2 and 3, in place of the policy's own.
    """
    loaded = load_policy(policy)
    refuse_overwrite([output], [*policy_files(policy), *input_paths(candidates, truth, molecules)])
    _require_json(output)
    loaded, dataset = load_study(loaded, candidates, truth, molecules, class_prior)
    training = open_training(dataset, loaded)
    warn_of_reversed_channels(training)
    fitted = fit_policy(loaded, training.to_fit())
    model = FittedModel(
        signature=loaded.sign(),
        format_version=2,
        policy=fitted.policy,
        first_pass=fitted.first_pass,
        channels=list(dataset.listings),
        rank_only=[name for name, listing in dataset.listings.items() if listing.rank_only],
        n_molecules=dataset.pool.n_molecules,
        simulated_example=dataset.summary.simulated_example,
        fitted_on=sorted(_digests(frozenset().union(*dataset.require_answers().truth.keys))),
        inputs=inputs_of(training.search, training.sample),
    )
    if output is not None:
        model.save(output)
    return model


def load_model(source: ModelSource) -> FittedModel:
    """Read a model that `fit` wrote, in this release or an earlier one.

    Args:
        source: The model's path.
    """
    if not isinstance(source, str | os.PathLike):
        return source
    document = read_json(Path(source), limits.MODEL_BYTES)
    try:
        model = validated(FittedModel, document)
    except InputError as error:
        raise InputError(f"{error}{_plugins_needed(document.data)}") from None
    for name, version in (model.signature.plugins or {}).items():
        if (installed := (model.policy.sign().plugins or {}).get(name, version)) != version:
            log.warning(
                f"{source}: was fitted with the plug-in {name} {version}, but {installed} is installed"
            )
    for part in model.fitted.parts():
        learned = getattr(part, "learned", None)
        by_channel = getattr(learned, "channels", learned)
        if (
            isinstance(by_channel, dict)
            and part is not model.first_pass
            and set(model.channels) - set(by_channel)
        ):
            raise InputError(f"{source}: lacks what was learned for some of its channels; fit it again")
    return model


def _plugins_needed(data: Any) -> str:
    signature = data.get("signature") if isinstance(data, dict) else None
    plugins = signature.get("plugins") if isinstance(signature, dict) else None
    if not plugins or not isinstance(plugins, dict):
        return ""
    return f"\nThe model needs these plug-ins: {', '.join(f'{name} {version}' for name, version in plugins.items())}"


def model_or_policy(
    model: ModelSource | None, policy: PolicySource | None
) -> tuple[FittedModel | None, Policy]:
    if model is None:
        return None, load_policy(policy)
    if policy is not None:
        raise InputError("give a policy or a fitted model, not both")
    stored = load_model(model)
    return stored, stored.policy
