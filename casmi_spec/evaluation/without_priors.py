"""The score without priors. Popularity flatters a benchmark and misleads on new compounds, so both are shown."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import Field

from casmi_spec.core.results import Interval, Record
from casmi_spec.evaluation.crossfit import Scored
from casmi_spec.policy.engine import Fitted
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.training import Training

AnyRanking = TypeVar("AnyRanking")


class WithoutPriors(Record):
    columns: list[str] = Field(description="The columns that the policy reads as priors.")
    mrr: float
    ci: Interval
    gain: float = Field(description="What the priors add to the MRR.")
    gain_ci: Interval


def without_priors(
    model: Fitted, scored: Scored, score: Callable[[Fitted], Scored], training: Training, seed: int
) -> WithoutPriors | None:
    """None if the policy reads no prior in this data. `score` treats a model as the one behind `scored` was."""
    ranking, sample = model.policy.ranking, training.sample
    if not isinstance(ranking, Posterior) or not (columns := ranking.prior_columns(training.search)):
        return None
    plain = Fitted(policy=model.policy.having(ranking=_plain(ranking)), first_pass=_plain(model.first_pass))
    measure = score(plain).measure
    gain = scored.measure - measure
    ci, gain_ci = sample.intervals([measure, gain], seed)
    return WithoutPriors(
        columns=columns, mrr=sample.mean(measure), ci=ci, gain=sample.mean(gain), gain_ci=gain_ci
    )


def _plain(ranking: AnyRanking) -> AnyRanking:
    return ranking.without_priors() if isinstance(ranking, Posterior) else ranking
