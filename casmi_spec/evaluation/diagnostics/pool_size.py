"""How does the score fall with the size of the pool, and is that really mass?"""

from itertools import pairwise

import numpy as np
from pydantic import Field

from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Bools, Floats, Ints, group_sum, ranks_within, ratio
from casmi_spec.core.results import Record
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject, correlation
from casmi_spec.evaluation.summary import groups_by
from casmi_spec.metric.ties import no_skill

_SIZE_EDGES = (1, 2, 4, 11, 31, 101, 1001, np.inf)
_MOLECULES_A_MASS_STRATUM = 20
_STANDARD_ERRORS = 1.96


class SizeBand(Record):
    sizes: str
    n: int
    mrr: float
    no_skill: float = Field(description="H / n, averaged over these pools.")


class PoolSize(Diagnostic):
    """Over the molecules whose truth is in the pool."""

    bands: list[SizeBand]
    by_mass: dict[str, list[SizeBand]]
    correlation: float | None = Field(description="Spearman's, between pool size and reciprocal rank.")
    correlation_within_mass: float | None = Field(description="The same among molecules of similar mass.")


def pool_size(subject: Subject) -> PoolSize:
    search, covered = subject.training.search, subject.n_hits > 0
    size, score, mass = (
        search.size[covered],
        subject.scored.outcome.expected[covered],
        _masses(subject)[covered],
    )
    weight, counted = subject.sample.weight[covered], subject.independent(covered)[covered]
    chance = no_skill(size, subject.n_hits[covered], search.cutoff)

    def bands(molecules: Bools) -> list[SizeBand]:
        return [
            SizeBand(
                sizes=" to ".join(map(str, sorted({size[own].min(), size[own].max()}))),
                n=own.sum(),
                mrr=np.average(score[own], weights=weight[own]),
                no_skill=np.average(chance[own], weights=weight[own]),
            )
            for low, high in pairwise(_SIZE_EDGES)
            if (own := molecules & (weight > 0) & (size >= low) & (size < high)).any()
        ]

    everyone = np.zeros(counted.sum(), dtype=int)
    strata = ((ranks_within(everyone, np.nan_to_num(mass[counted])) - 1) // _MOLECULES_A_MASS_STRATUM).astype(
        int
    )
    overall, falls = _spearman(everyone, size[counted] * 1.0, score[counted])
    within, falls_at_equal_mass = _spearman(strata, size[counted] * 1.0, score[counted])
    if falls_at_equal_mass:
        verdict = (
            "Larger pools score less, at equal mass too, so expect a lower score wherever pools are larger."
        )
    elif falls:
        verdict = "Larger pools score less, but not at equal mass, so mass may be the cause."
    else:
        verdict = "The score does not fall measurably with pool size."
    return PoolSize(
        bands=bands(weight > 0),
        by_mass={label: bands(own) for label, own in groups_by(mass, "mass").items()},
        correlation=overall,
        correlation_within_mass=within,
        concern=falls_at_equal_mass,
        verdict=verdict,
    )


def _masses(subject: Subject) -> Floats:
    if subject.dataset.pool.has_molecule_column("precursor_mz"):
        return subject.dataset.pool.molecule_column("precursor_mz")
    answers = [alternatives[0] for alternatives in subject.dataset.require_answers().truth.answers]
    known = lookup.compositions(answers)
    return np.array([known[answer][1] for answer in answers])


def _spearman(stratum: Ints, first: Floats, second: Floats) -> tuple[float | None, bool]:
    """The rank correlation within strata, and whether it is below what shuffling within strata would give."""
    count = np.bincount(stratum)
    x, y = (ranks_within(stratum, values) - (count[stratum] + 1) / 2 for values in (first, second))
    variance = ratio(group_sum(stratum, x**2, 0) * group_sum(stratum, y**2, 0), count - 1).sum()
    return correlation(x, y), bool(x @ y < -_STANDARD_ERRORS * np.sqrt(variance))
