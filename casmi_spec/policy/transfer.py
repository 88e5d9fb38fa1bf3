"""Taking a fitted model to new data: what it may still rank, and whether its probabilities still hold."""

from typing import NamedTuple

from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.data.dataset import Dataset
from casmi_spec.policy.document import Policy
from casmi_spec.policy.drift import drift_between, opposing_channels
from casmi_spec.policy.drift_version_1 import drift_from_ranking
from casmi_spec.policy.engine import as_read_by, open_search
from casmi_spec.policy.inputs import inputs_of
from casmi_spec.policy.model import FittedModel
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.search import Probabilities, Scores, Search

# With fewer known answers, even the overall hit rate is uncertain by more than 0.2 either way.
LEAST_KNOWN_STRUCTURES = 20
_NO_KNOWN_ANSWERS = "the policy has not been fitted on molecules with known answers"
_NOT_RECORDED = "the model comes from an earlier release, whose probabilities for this ranking were wrong"


class Opened(NamedTuple):
    dataset: Dataset
    """With only the channels that a model knows, each cut at the policy's depth."""
    search: Search
    reasons: list[str]
    """Why a model's probabilities would not hold for this data."""


def open_for(model: FittedModel | None, policy: Policy, dataset: Dataset, allow_others: bool) -> Opened:
    """The data as a policy reads it. If the policy is a stored model's, the data is checked against that too."""
    if model:
        dataset = _with_channels_of(model, dataset, allow_others)
    dataset = as_read_by(policy, dataset)
    search = open_search(dataset, policy, model.channels if model else ())
    return Opened(dataset, search, _reasons_to_withhold(model, dataset, search) if model else [])


def why_withheld(model: FittedModel | None, policy: Policy, scores: Scores, reasons: list[str]) -> list[str]:
    """Why a ranking that can give probabilities gives none in this run. `reasons` are those of `open_for`."""
    if policy.ranking.yields is not Probabilities:
        return []
    if isinstance(scores, Probabilities):
        return reasons
    return [_NOT_RECORDED if model else _NO_KNOWN_ANSWERS]


def _with_channels_of(model: FittedModel, dataset: Dataset, allow_others: bool) -> Dataset:
    """The dataset with only the channels that the model knows. A mismatch is refused or, if allowed, said."""
    if model.simulated_example and not dataset.simulated_example:
        log.warning("the model was fitted on the simulated example; fit one on your own data")
    for name in dataset.channels:
        if name in model.channels and (name in dataset.rank_only) != (name in model.rank_only):
            now, then = ("ranks", "scores") if name in dataset.rank_only else ("scores", "ranks")
            raise InputError(
                f"channel {name!r} gives {now}, but the model was fitted on its {then}; give those, or fit again"
            )
    problems = []
    if lacking := sorted(set(model.channels).difference(dataset.channels)):
        problems.append(f"the model knows {examples(lacking, 9)}, which the data lacks")
    if unknown := sorted(set(dataset.channels).difference(model.channels)):
        problems.append(f"the data has {examples(unknown, 9)}, which the model does not know")
    if not problems:
        return dataset
    if not allow_others or len(unknown) == len(dataset.channels):
        raise InputError(
            f"the channels differ: {'; '.join(problems)}; name them as in training, fit again, "
            "or pass --allow-other-channels to use only those in common"
        )
    log.warning(f"using only the channels in common: {'; '.join(problems)}")
    return dataset.with_channels([name for name in dataset.channels if name not in unknown])


def warn_of_opposing_channels(search: Search) -> None:
    """With no model and no answers, the other channels are the only sign that one is the wrong way round."""
    if len(search.channels) > 1 and (opposing := opposing_channels(inputs_of(search))):
        log.warning(
            f"the scores of {examples(opposing, 9)} put last the candidates that other channels put first; if lower "
            "scores are better for an engine, declare that in a `lower_is_better` column of its table"
        )


def _reasons_to_withhold(model: FittedModel, dataset: Dataset, search: Search) -> list[str]:
    """Why the model's probabilities would not hold for this data. Raises if even its ranking would be wrong."""
    if model.inputs:
        drift = drift_between(model.inputs, inputs_of(search))
    else:
        drift = drift_from_ranking(model.policy.ranking, model.n_molecules, search)
    if drift.reversed_channels:
        raise InputError(
            f"the scores of {examples(drift.reversed_channels, 9)} run the other way from those that the model was "
            "fitted on, so its ranking would be wrong; give them as they were then, declare `lower_is_better` in "
            "their table, or fit again"
        )
    if drift.rescaled_channels and any(
        isinstance(part, Ranker) and part.reads_absolute_scores() for part in model.fitted.parts()
    ):
        raise InputError(
            f"the scores of {examples(drift.rescaled_channels, 9)} are on another scale than those that the model "
            "was fitted on, so its ranking would be wrong; give them on the same scale, or fit again"
        )
    reasons = drift.differences
    ranking = model.policy.ranking
    lacking = sorted(set(model.channels).difference(channel.name for channel in search.channels))
    if isinstance(ranking, Posterior) and ranking.learned:
        lacking += sorted(set(ranking.learned.priors).difference(ranking.prior_columns(search)))
    if lacking:
        reasons.insert(0, f"the data lacks {examples(lacking, 9)}, which the fit had")
    if model.simulated_example and not dataset.simulated_example and drift.differences:
        reasons.insert(0, "the model was fitted on the simulated example")
    if len(model.fitted_on) < LEAST_KNOWN_STRUCTURES:
        reasons.append(
            f"the model was fitted on {counted(len(model.fitted_on), 'known structure')}, and probabilities "
            f"need at least {LEAST_KNOWN_STRUCTURES}"
        )
    return reasons
