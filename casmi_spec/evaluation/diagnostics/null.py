"""What would random scores get on these very pools?"""

from statistics import NormalDist

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.metric.ties import first_hit_chances, no_skill
from casmi_spec.stats.resampling import blocks, generator

_PERCENTILE = 0.99
_MOST_DRAWS = 50_000


class PermutationNull(Diagnostic):
    draws: int
    mean: float
    closed_form: float = Field(
        description="The mean of H(min(n, cutoff)) / n over the pools that hold the truth."
    )
    sd: float
    p99: float
    tried: int
    p99_adjusted: float = Field(
        description="What the best of `tried` skill-less ideas stays under 99 times in 100."
    )


def null_scores(subject: Subject, draws: int, tried: int) -> Floats:
    """The MRR of each draw. Random scores shuffle a pool, so only the first hit's place needs drawing."""
    search = subject.training.search
    draws = max(draws, min(draws * tried, _MOST_DRAWS))
    reached = first_hit_chances(search.size, subject.n_hits, search.cutoff).cumsum(axis=0).T
    n_molecules = len(reached)
    # One sorted array for all molecules: molecule m's distribution function is shifted up by m.
    steps = (np.minimum(reached, 1) + np.arange(n_molecules)[:, None]).ravel()
    gain = np.append(1 / np.arange(1, search.cutoff + 1), 0.0)
    sample, shift = subject.sample, np.arange(n_molecules)[:, None]
    rng, means = generator(subject.seed), []
    for count in blocks(draws, n_molecules):
        # Repeats of a structure are one draw, so they share their luck.
        luck = rng.random((sample.structure.max() + 1, count))[sample.structure]
        place = np.minimum(
            np.searchsorted(steps, luck + shift, "right") - shift * search.cutoff, search.cutoff
        )
        means.append(np.average(gain[place], axis=0, weights=sample.weight))
    return np.concatenate(means)


def permutation_null(subject: Subject, scores: Floats, tried: int) -> PermutationNull:
    search, level = subject.training.search, _PERCENTILE ** (1 / tried)
    sample, measure = subject.sample, subject.scored.measure
    scores = scores.mean() + sample.widening(measure) * (scores - scores.mean())
    adjusted = float(np.quantile(scores, level))
    if (1 - level) * len(scores) < 10:
        # Too few draws lie that far out to rely on them alone.
        adjusted = max(adjusted, float(scores.mean() + scores.std() * NormalDist().inv_cdf(level)))
    mrr = sample.mean(measure)
    above = mrr > adjusted + 1e-12
    tries = f", as the best of {tried:,} tries" if tried > 1 else ""
    advice = "" if above else " Its score here is no evidence of skill."
    return PermutationNull(
        draws=len(scores),
        mean=float(scores.mean()),
        closed_form=sample.mean(no_skill(search.size, subject.n_hits, search.cutoff)),
        sd=float(scores.std()),
        p99=float(np.quantile(scores, _PERCENTILE)),
        tried=tried,
        p99_adjusted=adjusted,
        concern=not above,
        verdict=(
            f"{subject.policy.name} scores {mrr:.4f}, {'above' if above else 'no more than'} the {adjusted:.4f} that "
            f"random scores reach 1 time in 100{tries}.{advice}"
        ),
    )
