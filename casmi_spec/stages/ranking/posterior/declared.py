"""The terms that a policy declares for its posterior, and what it believes about their coefficients."""

from typing import Annotated, Literal

from pydantic import Field

from casmi_spec.stages.base import PolicyPart

ListTerm = Literal[
    "reciprocal_rank",
    "z_score",
    "closeness",
    "listed",
    "level",
    "similarity",
    "log_length",
    "agreement",
]
ABSOLUTE_TERMS: frozenset[ListTerm] = frozenset({"level", "similarity"})
# The relative sizes of a typical engine's coefficients, for the terms that compare a candidate with its list.
TYPICAL_SHAPE: dict[ListTerm, float] = {"reciprocal_rank": 1, "z_score": 0.5, "closeness": 1, "listed": 1}


class Coefficient(PolicyPart):
    """What is believed about a term's coefficient before any answer is known."""

    start: float = Field(0, ge=-1e3, le=1e3, description="Its value with no known answers.")
    spread: float = Field(
        0.25, ge=1e-3, le=1e3, description="How far answers may move it from there, as a standard deviation."
    )


class ListCoefficient(Coefficient):
    """What is believed about a term that has one coefficient for each list."""

    shared_spread: float = Field(
        0, ge=0, le=1e3, description="How far answers may move it for all the lists together."
    )


class PriorColumn(Coefficient):
    """A column of the candidates that the posterior reads as a prior: evidence that is not from the spectrum."""

    column: str = Field(
        min_length=1,
        description="A column of numbers, or `prior_databases`, or a pattern with `*` and `?`. A pattern, and a name "
        "that starts with `prior_`, may match no column.",
    )
    detail_spread: float = Field(
        0.25,
        ge=1e-3,
        le=1e3,
        description="The spread of its further terms, which start at 0: one for each database, or one for having "
        "a number at all.",
    )


class PosteriorTerms(PolicyPart):
    """The posterior's terms, with starting coefficients that let it rank with no known answers."""

    lists: dict[ListTerm, ListCoefficient] = Field(
        min_length=1,
        description="The terms that each list gives its candidates. The lists of a role share each `start`: each "
        "gets it divided by the square root of their number, and lists that copy each other count as one.",
    )
    support: Coefficient | None = Field(
        None,
        description='A term of "not in the pool": the mean support that the lists give the pool\'s candidates. With '
        "it, a lone candidate that every engine puts first is surer than one that a single engine does.",
    )
    strength_spread: float = Field(
        0.2,
        ge=0,
        le=1e3,
        description="How far answers may move all of one list's coefficients together, as a multiple of `start`.",
    )
    scale_spread: float = Field(
        0, ge=0, le=1e3, description="The same for every coefficient of every list and prior together."
    )
    answers_for_half: float = Field(
        0,
        ge=0,
        le=1e4,
        description="With this many known structures, every variance but that of `scale_spread` is halved. With "
        "fewer it is smaller still, so that a handful of answers cannot spoil the starting ranking.",
    )
    copies_from: float = Field(
        0.8,
        ge=0,
        lt=1,
        description="Two lists begin to count as copies when their correlation passes this, and are one at 1.",
    )
    same_scale: list[Annotated[list[str], Field(min_length=2)]] = Field(
        default_factory=list,
        description="Groups of channels that hold one engine's scores for different candidates. Each group is also "
        "read as one joint list, which compares known structures with novel ones.",
    )
    priors: list[PriorColumn] = Field(
        default_factory=list, description="The columns that are priors. The first entry that matches wins."
    )


def relative_terms(penalty: float) -> PosteriorTerms:
    """The terms of a posterior that declares none. Their start is too weak to rank by, and only steadies a fit."""
    return PosteriorTerms(
        lists={
            term: ListCoefficient(start=0.1 * size, spread=penalty**-0.5, shared_spread=0.1**0.5)
            for term, size in TYPICAL_SHAPE.items()
        },
        strength_spread=5**0.5,
    )
