"""Where the score goes: MRR = c x r x e."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Floats, Ints, ratio
from casmi_spec.core.results import Record

Term = Literal["c", "r", "e"]


class Terms(Record):
    mrr: float
    recall: float = Field(description="c x r.")
    c: float = Field(description="P(the truth is in the pool that the gates admit).")
    r: float = Field(description="P(it gets a slot | it is in the pool).")
    e: float = Field(description="E[1/rank | it gets a slot].")
    headroom: dict[Term, float] = Field(description="The MRR gained by raising one term to 1.")
    binding: Term = Field(description="The term with the most headroom.")


def reciprocal(ranks: Ints) -> Floats:
    """1/rank, and 0 for the rank 0 that stands for a miss."""
    return ratio(np.ones(len(ranks)), ranks)


def exact_mean(values: Floats) -> float:
    """A mean that does not depend on the order of the values."""
    return math.fsum(values.tolist()) / len(values)


def headroom(c: float, r: float, e: float) -> dict[Term, float]:
    return {"c": (1 - c) * r * e, "r": c * (1 - r) * e, "e": c * r * (1 - e)}


def decompose(ranks: Ints, in_pool: Bools, weight: Floats | None = None) -> Terms:
    """A term whose condition never holds is given as 1: nothing was lost there."""
    weights = np.ones(len(ranks)) if weight is None else weight
    total, covered, slotted, score = (
        math.fsum((weights * values).tolist()) for values in (1, in_pool, ranks > 0, reciprocal(ranks))
    )
    c = covered / total
    r = slotted / covered if covered else 1.0
    e = score / slotted if slotted else 1.0
    gains = headroom(c, r, e)
    return Terms(
        mrr=score / total,
        recall=slotted / total,
        c=c,
        r=r,
        e=e,
        headroom=gains,
        binding=max(gains, key=gains.__getitem__),
    )
