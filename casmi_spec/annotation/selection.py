"""Accepting top hits at a promised share of errors, and saying what is missing when none can be."""

import numpy as np
from pydantic import Field

from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.annotation.shortlist import Shortlist
from casmi_spec.core.arrays import Bools
from casmi_spec.core.results import Record
from casmi_spec.stats.conformal import ConformalTest, fewest_known


class Acceptance(Record):
    max_error: float = Field(description="The share of accepted top hits that may be wrong, on average.")
    n_tested: int = Field(description="Top hits of the features whose answers are not known.")
    n_accepted: int
    n_known_structures: int = Field(description="Distinct known structures whose features have a top hit.")
    fewest_known: int = Field(description="With fewer known structures, nothing is accepted at this rate.")
    known_needed: int | None = Field(
        description="If none was accepted: about how many known structures would get one accepted. "
        "Null if some were, or if more answers of the same kind would not help."
    )
    least_error: float | None = Field(description="The lowest `max_error` at which a top hit is accepted.")


def select(
    shortlist: Shortlist, answers: KnownAnswers, max_error: float, *, comparable: bool
) -> tuple[Bools, Acceptance]:
    """Which rows are accepted. None is, unless the known features are `comparable` with the rest."""
    is_known = answers.known[shortlist.molecule]
    known, new = (shortlist.rank == 1) & is_known, (shortlist.rank == 1) & ~is_known
    confidence = shortlist.confidence
    test = ConformalTest.of(
        confidence[new],
        confidence[known],
        ~answers.hit[shortlist.candidate[known]],
        answers.group[shortlist.molecule[known]],
    )
    accepted = np.zeros(len(new), dtype=bool)
    if comparable:
        accepted[new] = test.accepted(max_error)
    return accepted, Acceptance(
        max_error=max_error,
        n_tested=int(new.sum()),
        n_accepted=int(accepted.sum()),
        n_known_structures=test.n_known,
        fewest_known=fewest_known(max_error),
        known_needed=test.known_needed(max_error) if comparable and not accepted.any() else None,
        least_error=float(test.q_values.min()) if comparable and new.any() else None,
    )
