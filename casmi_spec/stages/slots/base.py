"""What a slot rule is."""

from abc import abstractmethod
from typing import ClassVar, Self

from casmi_spec.core.arrays import Bools
from casmi_spec.stages.base import Stage
from casmi_spec.stages.conditions import Rule
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.search import Probabilities, Scores
from casmi_spec.stages.training import Training


class SlotRule(Rule, Stage):
    needs: ClassVar[type[Scores]] = Scores

    @property
    def needs_probabilities(self) -> bool:
        return self.needs is Probabilities or super().needs_probabilities

    def fit(self, training: Training, lists: Lists) -> Self:
        """`lists` are the training lists as this rule would receive them."""
        return self.with_condition_fitted(training.search).learn(training, lists)

    def learn(self, training: Training, lists: Lists) -> Self:
        return self

    def apply(self, lists: Lists) -> Lists:
        return self.edit(lists, self.holds(lists.search).candidates(lists.search))

    @abstractmethod
    def edit(self, lists: Lists, holds: Bools) -> Lists:
        """`holds` says for each candidate whether the condition does. The result has the same candidates."""
