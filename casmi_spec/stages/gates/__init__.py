"""Gates: who is admitted, with what weight, and from which slot."""

from typing import Annotated, Self

from pydantic import Field, SerializeAsAny

from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.conditions import Rule
from casmi_spec.stages.gates.admit import AdmitChannels
from casmi_spec.stages.gates.base import Action, Effect
from casmi_spec.stages.gates.boost import Boost
from casmi_spec.stages.gates.earliest_slot import EarliestSlot
from casmi_spec.stages.gates.exclude import Exclude
from casmi_spec.stages.gates.flag import Flag
from casmi_spec.stages.gates.mass_window import MassWindow
from casmi_spec.stages.gates.mute import Mute
from casmi_spec.stages.gates.time_budget import TimeBudget
from casmi_spec.stages.gates.weigh import Weigh
from casmi_spec.stages.kinds import StageKinds
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Search
from casmi_spec.stages.training import Training

GATES: StageKinds[Action] = StageKinds(
    "gate",
    "casmi_spec.gates",
    Action,
    [EarliestSlot, Exclude, Mute, MassWindow, AdmitChannels, Weigh, Boost, TimeBudget, Flag],
)
AnyAction = Annotated[Action, GATES.validator(), SerializeAsAny()]


class Gate(Rule):
    """Does one thing where its condition holds. Gates run in the order written, before the ranking."""

    then: AnyAction = Field(description="What it does.")

    @property
    def kind(self) -> str:
        return self.then.kind

    @property
    def action(self) -> PolicyPart:
        return self.then

    def fit(self, training: Training, ranking: Ranker) -> Self:
        return self.with_condition_fitted(training.search).having(then=self.then.fit(training, ranking))

    def apply(self, search: Search) -> Effect:
        return self.then.apply(search, self.holds(search))
