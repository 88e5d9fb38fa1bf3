from typing import Literal, Self

from pydantic import Field, model_validator

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.base import fitted, learned_field
from casmi_spec.stages.conditions import Holds
from casmi_spec.stages.gates.base import Action, Effect, rows_removed
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search
from casmi_spec.stages.target import Targeted
from casmi_spec.stages.training import Training

_INNER_FOLDS = 3


class AdmitChannels(Action, Targeted):
    """Switches off the channels that did not earn their place on the training data. One always stays."""

    kind: Literal["admit_channels"] = "admit_channels"
    min_recall: float | None = Field(
        None, ge=0, le=1, description="The least recall that it must have alone."
    )
    min_cost_in_errors: float | None = Field(
        None,
        description="Leaving it out must cost more MRR than this many standard errors, in inner folds. "
        "Channels go one at a time, so one of two near-copies stays.",
    )
    learned: list[str] | None = learned_field()

    @model_validator(mode="after")
    def _has_a_test(self) -> Self:
        if self.min_recall is None and self.min_cost_in_errors is None:
            raise ValueError("give `min_recall`, `min_cost_in_errors` or both")
        return self

    def fits(self) -> bool:
        return True

    def fit(self, training: Training, ranking: Ranker) -> Self:
        channels, sample = training.search.channels, training.sample
        recall = {
            each.name: sample.mean(training.alone(each).recall) for each in self.channels(training.search)
        }
        weak = sorted(
            (name for name in recall if recall[name] < (self.min_recall or 0)), key=recall.__getitem__
        )
        dropped = weak[: len(channels) - 1]
        # With one structure there are no inner folds, and so no evidence against any channel.
        while (
            self.min_cost_in_errors is not None
            and sample.n_structures > 1
            and len(dropped) < len(channels) - 1
        ):
            with_all = _out_of_fold(training, ranking, dropped)
            costs = {
                name: with_all - _out_of_fold(training, ranking, [*dropped, name])
                for name in recall
                if name not in dropped
            }
            within_noise = [
                name
                for name, cost in costs.items()
                if sample.mean(cost) <= self.min_cost_in_errors * sample.standard_error(cost)
            ]
            if not within_noise:
                break
            dropped.append(min(within_noise, key=lambda name: sample.mean(costs[name])))
        return self.having(learned=sorted(dropped))

    def apply(self, search: Search, holds: Holds) -> Effect:
        dropped, where = fitted(self.learned), holds.molecules(search)
        kept = (each.switched_off(where) if each.name in dropped else each for each in search.channels)
        return rows_removed(search, search.with_channels(kept))


def _out_of_fold(training: Training, ranking: Ranker, without: list[str]) -> Floats:
    """Each molecule's expected reciprocal rank under the ranking alone."""
    training = training.on(
        training.search.with_channels(c for c in training.search.channels if c.name not in without)
    )

    def scores(model: Ranker, test: Training) -> Floats:
        lists = Lists.ranked(test.search, model.apply(test.search))
        return test.outcome(lists.candidate, lists.tie).expected

    folds = training.sample.folds(_INNER_FOLDS, seed=0)
    return folds.joined(list(training.out_of_fold(folds.held_out(), ranking.fit, scores)))
