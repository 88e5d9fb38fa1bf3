"""Conditions: all, any and not over comparisons."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from casmi_spec.chem.adducts import mode_of_word, same_adduct
from casmi_spec.core.arrays import Array, Bools
from casmi_spec.data.columns import labels_of
from casmi_spec.io.layout import normal_name
from casmi_spec.stages.base import PolicyPart, fitted, learned_field
from casmi_spec.stages.features import Level, Quantity
from casmi_spec.stages.search import Search

_BOUNDS = {"at_least": np.greater_equal, "at_most": np.less_equal, "above": np.greater, "below": np.less}


def _same_ion_mode(stated: str, wanted: str) -> bool:
    known_modes = {mode_of_word(word) for word in stated.split(";")} - {0}
    return stated == wanted or mode_of_word(wanted) in known_modes


_SAME_MEANING: dict[str, Callable[[str, str], bool]] = {"adduct": same_adduct, "ionmode": _same_ion_mode}


@dataclass(frozen=True)
class Holds:
    """Where a condition is true, for each molecule or for each candidate."""

    level: Level
    mask: Bools

    def candidates(self, search: Search) -> Bools:
        return self.mask if self.level == "candidate" else self.mask[search.pool.molecule]

    def molecules(self, search: Search) -> Bools:
        """A condition on candidates holds for a molecule if it holds for any that is admitted."""
        return self.mask if self.level == "molecule" else search.molecules_of(self.mask & search.admitted)


class Threshold(PolicyPart):
    value: float | None = Field(description="Null if the training data had no value.")


class Predicate(Quantity):
    """True where the quantity passes every test given. Where it has no value, false."""

    at_least: float | None = Field(None, description="True at or above this.")
    at_most: float | None = Field(None, description="True at or below this.")
    above: float | None = Field(None, description="True strictly above this.")
    below: float | None = Field(None, description="True strictly below this.")
    equals: bool | float | str | list[float | str] | None = Field(
        None, description="A value, or any of a list."
    )
    lowest: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="A firing rate: true for this lowest share of the training values, as nearly as ties allow.",
    )
    highest: float | None = Field(
        None, gt=0, lt=1, description="Like `lowest`, but for the highest share of the values."
    )
    learned: Threshold | None = learned_field()

    @model_validator(mode="after")
    def _has_a_test(self) -> Self:
        if all(getattr(self, test) is None for test in (*_BOUNDS, "equals", "lowest", "highest")):
            raise ValueError("give a test: at_least, at_most, above, below, equals, lowest or highest")
        if self.lowest and self.highest:
            raise ValueError("give `lowest` or `highest`, not both")
        return self

    @property
    def bounds(self) -> list[float]:
        return [getattr(self, name) for name in _BOUNDS if getattr(self, name) is not None]

    def fits(self) -> bool:
        return bool(self.lowest or self.highest)

    def fit(self, search: Search) -> Self:
        if not self.fits():
            return self
        level, values = self.numbers(search)
        values = values[np.isfinite(values) & (search.admitted if level == "candidate" else True)]
        if not len(values):
            return self.having(learned=Threshold(value=None))
        sign = 1 if self.lowest else -1
        ordered, wanted = np.sort(sign * values), (self.lowest or self.highest or 0) * len(values)
        edge = ordered[max(1, math.floor(wanted + 0.5)) - 1]
        without, with_ties = np.searchsorted(ordered, edge, "left"), np.searchsorted(ordered, edge, "right")
        # Tied values fire together or not at all: whichever comes nearer the rate.
        if wanted - without < with_ties - wanted:
            edge = np.nextafter(edge, -np.inf)
        return self.having(learned=Threshold(value=float(sign * edge)))

    def holds(self, search: Search) -> Holds:
        bounds = [
            (test, getattr(self, name)) for name, test in _BOUNDS.items() if getattr(self, name) is not None
        ]
        if self.fits():
            threshold = fitted(self.learned).value
            bounds.append(
                (
                    _BOUNDS["at_most" if self.lowest else "at_least"],
                    np.nan if threshold is None else threshold,
                )
            )
        level, values = self.numbers(search) if bounds else self.values(search)
        mask = np.ones(len(values), dtype=bool) if self.equals is None else self._is_equal(values)
        for test, bound in bounds:
            mask &= test(values, bound)
        return Holds(level, mask)

    def _is_equal(self, values: Array) -> Bools:
        wanted = self.equals if isinstance(self.equals, list) else [self.equals]
        labels = {value if isinstance(value, str) else f"{float(value or 0):.15g}" for value in wanted}
        if isinstance(self.equals, bool):
            labels |= {spelling(str(self.equals)) for spelling in (str.lower, str.upper, str.title)}
        same = _SAME_MEANING.get(normal_name(self.column or ""), operator.eq)
        cells = labels_of(values)
        is_equal = {cell: any(same(cell, label) for label in labels) for cell in set(cells)}
        return np.array([is_equal[cell] for cell in cells], dtype=bool)


def _combined(combine: np.ufunc, conditions: "list[Condition]", search: Search) -> Holds:
    each = [condition.holds(search) for condition in conditions]
    if all(holds.level == "molecule" for holds in each):
        return Holds("molecule", combine.reduce([holds.mask for holds in each]))
    return Holds("candidate", combine.reduce([holds.candidates(search) for holds in each]))


class AllOf(PolicyPart):
    """True where all of its conditions are."""

    all: "list[Condition]" = Field(min_length=1, description="Conditions.")

    def fit(self, search: Search) -> Self:
        return self.having(all=[condition.fit(search) for condition in self.all])

    def holds(self, search: Search) -> Holds:
        return _combined(np.logical_and, self.all, search)


class AnyOf(PolicyPart):
    """True where any of its conditions is."""

    any: "list[Condition]" = Field(min_length=1, description="Conditions.")

    def fit(self, search: Search) -> Self:
        return self.having(any=[condition.fit(search) for condition in self.any])

    def holds(self, search: Search) -> Holds:
        return _combined(np.logical_or, self.any, search)


class Not(PolicyPart):
    """True where its condition is false, which includes where a quantity has no value."""

    negated: "Condition" = Field(alias="not", description="A condition.")

    def fit(self, search: Search) -> Self:
        return self.having(negated=self.negated.fit(search))

    def holds(self, search: Search) -> Holds:
        inner = self.negated.holds(search)
        return Holds(inner.level, ~inner.mask)


def _form(value: Any) -> str:
    if isinstance(value, PolicyPart):
        return type(value).__name__
    forms = {"all": "AllOf", "any": "AnyOf", "not": "Not"}
    return next(
        (form for key, form in forms.items() if isinstance(value, dict) and key in value), "Predicate"
    )


Condition = Annotated[
    Annotated[Predicate, Tag("Predicate")]
    | Annotated[AllOf, Tag("AllOf")]
    | Annotated[AnyOf, Tag("AnyOf")]
    | Annotated[Not, Tag("Not")],
    Discriminator(_form),
]
# Left until first use, some pydantic releases resolve these forward references twice and fail.
for _compound in (Not, AllOf, AnyOf):
    _compound.model_rebuild()


class Rule(PolicyPart):
    name: str | None = Field(
        None, min_length=1, description="The name that reports show. By default, its kind and position."
    )
    when: Condition | None = Field(None, description="Where it applies. By default, everywhere.")

    @property
    def action(self) -> PolicyPart:
        """The stage that does the work: a gate's `then`, or else the rule itself."""
        return self

    @property
    def needs_probabilities(self) -> bool:
        return any(isinstance(part, Quantity) and part.first_pass == "probabilities" for part in self.parts())

    def with_condition_fitted(self, search: Search) -> Self:
        return self.having(when=self.when.fit(search)) if self.when else self

    def holds(self, search: Search) -> Holds:
        return (
            self.when.holds(search)
            if self.when
            else Holds("molecule", np.ones(search.pool.n_molecules, bool))
        )
