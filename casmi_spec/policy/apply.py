"""`apply`: from candidates to a submission, with no truth."""

from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.files import PathLike
from casmi_spec.core.results import Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset, input_paths
from casmi_spec.data.resolve import DataSummary
from casmi_spec.data.submission import FALLBACK_GUESS
from casmi_spec.io.read import Source
from casmi_spec.policy.engine import open_search, run, unfitted
from casmi_spec.policy.guesses import Guesses, Outputs
from casmi_spec.policy.loader import PolicySource, policy_files
from casmi_spec.policy.model import FittedModel, ModelSource, model_or_policy


class Applied(Result):
    policy: str
    n_molecules: int
    n_fallback: int = Field(description="Molecules with no candidate, which got the fallback guess.")
    expected_mrr: float | None = Field(description="By the model's own probabilities, if it gives any.")
    flagged: list[str]
    data: DataSummary
    guesses: dict[str, list[str]] = Field(description="The submission: each id's SMILES, in order.")


def apply(
    model: ModelSource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    molecules: Source | None = None,
    *,
    policy: PolicySource | None = None,
    output: PathLike | None = None,
    posteriors: PathLike | None = None,
    flagged: PathLike | None = None,
    allow_other_channels: bool = False,
) -> Applied:
    """Rank candidates by a fitted `model`, or by a `policy` that learns nothing.

    With `molecules`, there is a row for each of its ids, whether or not it has candidates.
    """
    if model is None and policy is None:
        raise InputError("give a fitted model (--model), or a policy that learns nothing (--policy)")
    stored, loaded = model_or_policy(model, policy)
    if not stored and loaded.needs_fit():
        raise InputError(f"{loaded.name} learns from data; run `casmi-spec fit`, then pass --model")
    fitted = stored.fitted if stored else unfitted(loaded)
    outputs = Outputs(output, posteriors, flagged)
    outputs.check(fitted.policy, [model, *policy_files(policy), *input_paths(candidates, molecules)])
    dataset = as_dataset(candidates, None, molecules, fitted.policy.metric)
    if stored:
        dataset = with_channels_of(stored, dataset, allow_other_channels)
    guesses = Guesses.of(run(fitted, open_search(dataset, fitted.policy)))
    outputs.write(guesses, fitted.policy)
    lists = guesses.lists()
    if empty := [name for name, listed in lists.items() if not listed]:
        log.warning(
            f"{counted(len(empty), 'molecule')} with no candidate got {FALLBACK_GUESS}: {examples(empty)}"
        )
    expected = guesses.expected_score
    return Applied(
        signature=sign(fitted.policy.profile, policy=fitted.policy.digest),
        policy=fitted.policy.name,
        n_molecules=len(lists),
        n_fallback=len(empty),
        expected_mrr=None if expected is None else float(expected.mean()),
        flagged=guesses.flagged(fitted.policy),
        data=dataset.summary,
        guesses={name: listed or [FALLBACK_GUESS] for name, listed in lists.items()},
    )


def with_channels_of(model: FittedModel, dataset: Dataset, allow_others: bool) -> Dataset:
    """The dataset with only the channels that the model knows. A mismatch is refused or, if allowed, said."""
    if model.simulated_example and not dataset.summary.simulated_example:
        log.warning("the model was fitted on the simulated example; fit one on your own data")
    for name, listing in dataset.listings.items():
        if name in model.channels and listing.rank_only != (name in model.rank_only):
            now, then = ("ranks", "scores") if listing.rank_only else ("scores", "ranks")
            raise InputError(
                f"channel {name!r} gives {now}, but the model was fitted on its {then}; give those, or fit again"
            )
    lacking = sorted(set(model.channels).difference(dataset.listings))
    unknown = sorted(set(dataset.listings).difference(model.channels))
    problems = [f"the model knows {examples(lacking, 9)}, which the data lacks"] * bool(lacking)
    problems += [f"the data has {examples(unknown, 9)}, which the model does not know"] * bool(unknown)
    if not problems:
        return dataset
    if not allow_others or len(unknown) == len(dataset.listings):
        raise InputError(
            f"the channels differ: {'; '.join(problems)}; name them as in training, fit again, "
            "or pass --allow-other-channels to use only those in common"
        )
    log.warning(f"using only the channels in common: {'; '.join(problems)}")
    return dataset.with_channels([name for name in dataset.listings if name not in unknown])
