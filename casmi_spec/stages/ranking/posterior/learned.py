"""What a fitted posterior stores: the units of its inputs, and its coefficients."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.ranking.posterior.declared import TYPICAL_SHAPE, ListTerm


class Likelihood(PolicyPart):
    """One list's log likelihood ratio."""

    typical_margin: float = Field(gt=0)
    typical_length: float = Field(1, ge=1)
    top_median: float
    top_spread: float = Field(ge=0)
    top_deciles: list[float] = Field([0.0], min_length=1, description="Of the best scores of the molecules.")
    candidate_terms: dict[ListTerm, float]
    outside_terms: list[float] = Field(
        min_length=2,
        max_length=2,
        description='On "not in the pool": for its top score, and for finding nothing.',
    )

    @field_validator(
        "candidate_terms",
        mode="before",
        json_schema_input_type=dict[ListTerm, float]
        | Annotated[list[float], Field(min_length=4, max_length=4)],
    )
    @classmethod
    def _named(cls, terms: Any) -> Any:
        """Release 0.1.0 stored its four coefficients without their names."""
        if isinstance(terms, list) and len(terms) == len(TYPICAL_SHAPE):
            return dict(zip(TYPICAL_SHAPE, terms, strict=True))
        return terms


class PriorFit(PolicyPart):
    """One prior column's log likelihood ratio."""

    unit: float = Field(1, gt=0, description="Numbers well above this are read on a logarithmic scale.")
    deviation: float = Field(1, gt=0, description="How much those readings typically differ within a pool.")
    candidate_terms: dict[str, float]


class PosteriorFit(PolicyPart):
    channels: dict[str, Likelihood] = Field(description="Each channel, and each joint list of channels.")
    priors: dict[str, PriorFit] = Field(default_factory=dict)
    outside_terms: list[float] = Field(
        min_length=3, max_length=3, description="A constant, log pool size, and a correction to the prior."
    )
    support: float | None = Field(
        None, description='On "not in the pool": for the support of its candidates.'
    )

    @property
    def pool_terms(self) -> list[float]:
        """Every coefficient of "not in the pool" that belongs to no list."""
        return self.outside_terms if self.support is None else [*self.outside_terms, self.support]
