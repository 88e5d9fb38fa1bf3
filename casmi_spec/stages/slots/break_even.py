from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats, Ints, best_first, positions
from casmi_spec.metric import thresholds
from casmi_spec.stages.base import fitted, learned_field
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.search import Probabilities, Scores
from casmi_spec.stages.slots.base import SlotRule
from casmi_spec.stages.target import Targeted
from casmi_spec.stages.training import Training

Thresholds = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=1)]


class BreakEven(SlotRule, Targeted):
    """Lets a foreign candidate displace another only if its probability pays for the slot."""

    kind: Literal["break_even"] = "break_even"
    floors: Thresholds | Literal["fitted"] = Field(
        description="The probability to beat at each slot from 1; the last holds for the rest. `fitted` takes the "
        "break-even thresholds of the other candidates' hit rates on the training data."
    )
    placement: Thresholds | Literal["ranked", "fitted"] = Field(
        "ranked",
        description="`ranked` leaves a candidate that clears its floor where the ranking put it. Otherwise it goes "
        "to the first slot whose threshold it beats; `fitted` takes those hit rates, made non-increasing.",
    )
    learned: Thresholds | None = learned_field()

    needs: ClassVar[type[Scores]] = Probabilities
    target_required: ClassVar[bool] = True

    def fits(self) -> bool:
        return "fitted" in (self.floors, self.placement)

    def learn(self, training: Training, lists: Lists) -> Self:
        if not self.fits():
            return self
        base = lists.rows(~self.candidates(lists.search)[lists.candidate])
        ranks = training.outcome(base.candidate, base.tie).rank
        rates = thresholds.hit_rates_of(ranks, training.weight, lists.search.cutoff)
        return self.having(learned=thresholds.placement(rates).tolist())

    def edit(self, lists: Lists, holds: Bools) -> Lists:
        assert isinstance(lists.scores, Probabilities)
        foreign = (self.candidates(lists.search) & holds)[lists.candidate]
        if not foreign.any():
            return lists
        cutoff, chance = lists.search.cutoff, lists.scores.probability[lists.candidate[foreign]]
        floors = (
            thresholds.break_even(np.array(fitted(self.learned))) if self.floors == "fitted" else self.floors
        )
        wait = np.zeros(len(foreign), dtype=np.int64)
        wait[foreign] = _first_beaten(chance, floors, cutoff)
        due = np.zeros_like(wait)
        if self.placement != "ranked":
            slots = _first_beaten(
                chance, fitted(self.learned) if self.placement == "fitted" else self.placement, cutoff
            )
            # Each better foreign candidate has moved the base list down by one.
            order = best_first(lists.molecule[foreign], chance)
            slots[order] += positions(lists.molecule[foreign][order]) - 1
            wait[foreign] = due[foreign] = np.maximum(wait[foreign], slots)
        return lists.told_apart_by(foreign * 1.0).arranged(np.column_stack([wait, due]), lasting=True)


def _first_beaten(chance: Floats, limits: list[float] | Floats, cutoff: int) -> Ints:
    """The first slot from which each chance beats the threshold; past the cutoff if there is none."""
    padded = np.append(limits, [limits[-1]] * cutoff)[:cutoff]
    return np.searchsorted(-np.minimum.accumulate(padded), -chance, side="right") + 1
