"""`apply`: from candidates to a submission, with no truth."""

from collections.abc import Mapping
from typing import cast

from pydantic import Field

from casmi_spec.core import defaults
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.files import PathLike
from casmi_spec.core.profiles import is_yaml_file
from casmi_spec.core.results import Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset, input_paths
from casmi_spec.data.resolve import DataSummary
from casmi_spec.data.submission import FALLBACK_GUESS
from casmi_spec.io.source import Source
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import run, unfitted
from casmi_spec.policy.guesses import Guesses, Outputs
from casmi_spec.policy.loader import PolicySource, policy_files, shipped_policies
from casmi_spec.policy.model import ModelSource, model_or_policy
from casmi_spec.policy.suitability import idle_rules
from casmi_spec.policy.transfer import open_for, warn_of_opposing_channels, why_withheld


class Applied(Result):
    policy: str
    n_molecules: int
    n_fallback: int = Field(description="Molecules with no candidate, which got the fallback guess.")
    expected_mrr: float | None = Field(
        description="By the model's own probabilities; null where no probability can be given."
    )
    withheld: list[str] = Field(description="Why a ranking that can give probabilities gives none here.")
    idle_rules: list[str] = Field(description="The rules that lacked a channel, or a probability, to read.")
    flagged: list[str]
    data: DataSummary
    guesses: dict[str, list[str]] = Field(description="The submission: each id's SMILES, in order.")


def apply(
    model: ModelSource | PolicySource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    molecules: Source | None = None,
    *,
    policy: PolicySource | None = None,
    output: PathLike | None = None,
    posteriors: PathLike | None = None,
    flagged: PathLike | None = None,
    allow_other_channels: bool = False,
) -> Applied:
    """Rank the candidates of molecules whose answers are not known.

    Probabilities come only from a fitted model, and only if the data resembles what it was fitted on.
    `to_frame()` on the result gives the ranked candidates.

    Args:
        model: A model that `fit` made, or a policy. The default is the recommended policy, with no fit.
        candidates: The engines' scored candidates, or a dataset that `load_dataset` has read.
        molecules: A table of the molecules. Each of its ids gets a row, whether or not it has candidates.
        policy: A policy that can rank with no fit, in place of `model`.
        output: Where to write the submission.
        posteriors: Where to write each slot's candidate with its probability.
        flagged: Where to write the ids that the policy's `flag` gates marked.
        allow_other_channels: Go on with the channels that the model and the data have in common.
    """
    if policy is None and _is_policy(model):
        model, policy = None, model
    stored, loaded = model_or_policy(cast("ModelSource | None", model), policy)
    if not stored and not loaded.ranks_unfitted:
        raise InputError(
            f"{loaded.name} learns from data; run `casmi-spec fit` and pass its model as --model or, if you have "
            f"no known answers, use --policy {defaults.POLICY}"
        )
    outputs = Outputs(output, posteriors, flagged)
    outputs.check(loaded, [model, *policy_files(policy), *input_paths(candidates, molecules)])
    dataset = as_dataset(candidates, None, molecules, loaded.metric)
    dataset, search, reasons = open_for(stored, loaded, dataset, allow_other_channels)
    if not stored:
        warn_of_opposing_channels(search)
    done = run(stored.fitted if stored else unfitted(loaded), search)
    guesses = Guesses.of(done)
    idle = list(idle_rules(loaded, search))
    if guesses.probability is None:
        idle += [name for name, rule in loaded.rules.items() if rule.needs_probabilities and name not in idle]
    withheld = why_withheld(stored, loaded, done.lists.scores, reasons)
    if withheld:
        guesses = guesses.without_probabilities()
        if stored or posteriors:
            log.warning(f"no probabilities are given, because {'; '.join(withheld)}")
    outputs.write(guesses, loaded)
    lists = guesses.lists()
    if empty := [name for name, listed in lists.items() if not listed]:
        log.warning(
            f"{counted(len(empty), 'molecule')} with no candidate got {FALLBACK_GUESS}: {examples(empty)}"
        )
    expected = guesses.expected_score
    return Applied(
        signature=loaded.sign(),
        policy=loaded.name,
        n_molecules=len(lists),
        n_fallback=len(empty),
        expected_mrr=None if expected is None else float(expected.mean()),
        withheld=withheld,
        idle_rules=idle,
        flagged=guesses.flagged(loaded),
        data=dataset.summary,
        guesses={name: listed or [FALLBACK_GUESS] for name, listed in lists.items()},
    ).carrying(candidates=guesses.columns)


def _is_policy(source: object) -> bool:
    return isinstance(source, Policy | Mapping) or is_yaml_file(source) or source in list(shipped_policies())
