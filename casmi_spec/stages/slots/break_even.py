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
# A candidate that ties with those it displaces breaks even, whatever the rounding.
_JUST_UNDER = 1 - 1e-9


class BreakEven(SlotRule, Targeted):
    """Lets a candidate of this role or channel displace another only if its probability pays for the slot."""

    kind: Literal["break_even"] = "break_even"
    floors: Thresholds | Literal["fitted", "own_list"] = Field(
        description="The probability to beat at each slot from 1; the last holds for the rest. `fitted` takes the "
        "break-even thresholds of the other candidates' hit rates on the training data. `own_list` takes those of "
        "the probabilities of the other candidates in the molecule's own list."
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
        wait = np.zeros(len(foreign), dtype=np.int64)
        if self.floors == "own_list":
            wait[foreign] = _first_paid_for(lists, foreign, lists.scores.probability[lists.candidate])
        elif self.floors == "fitted":
            wait[foreign] = _first_beaten(
                chance, thresholds.break_even(np.array(fitted(self.learned))), cutoff
            )
        else:
            wait[foreign] = _first_beaten(chance, self.floors, cutoff)
        due = np.zeros_like(wait)
        if self.placement != "ranked":
            slots = _first_beaten(
                chance, fitted(self.learned) if self.placement == "fitted" else self.placement, cutoff
            )
            # Each better foreign candidate has moved the base list down by one.
            order = best_first(lists.molecule[foreign], chance)
            slots[order] += positions(lists.molecule[foreign][order]) - 1
            wait[foreign] = due[foreign] = np.maximum(wait[foreign], slots)
        merit = np.where(foreign, lists.scores.probability[lists.candidate], -1)
        return lists.arranged(np.column_stack([wait, due]), lasting=True, merit=merit)


def _first_paid_for(lists: Lists, foreign: Bools, chance: Floats) -> Ints:
    """For each foreign row, the first slot at which it gains as much as its molecule's other candidates lose."""
    cutoff, base = lists.search.cutoff, np.flatnonzero(~foreign)
    slot = positions(lists.molecule[base])
    base, slot = base[slot <= cutoff], slot[slot <= cutoff]
    hit_rates = np.zeros((lists.search.pool.n_molecules, cutoff))
    hit_rates[lists.molecule[base], slot - 1] = chance[base]
    floors = np.minimum.accumulate(thresholds.break_even(hit_rates), axis=1) * _JUST_UNDER
    molecule, own = lists.molecule[foreign], chance[foreign]
    first = np.ones(len(own), dtype=np.int64)
    for floor in floors.T:
        first += own < floor[molecule]
    return first


def _first_beaten(chance: Floats, limits: list[float] | Floats, cutoff: int) -> Ints:
    """The first slot from which each chance beats the threshold; past the cutoff if there is none."""
    padded = np.append(limits, [limits[-1]] * cutoff)[:cutoff]
    return np.searchsorted(-np.minimum.accumulate(padded), -chance, side="right") + 1
