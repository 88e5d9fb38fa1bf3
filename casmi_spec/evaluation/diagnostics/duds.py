"""The dud effect: does confidence rise when implausible candidates pad the pool?"""

from dataclasses import replace

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import group_reduce
from casmi_spec.core.results import Interval
from casmi_spec.data.columns import taken
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.policy.engine import run
from casmi_spec.policy.guesses import Guesses
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.search import Search
from casmi_spec.stats.measure import Measure

_RISE_THAT_MATTERS = 0.01


class DudEffect(Diagnostic):
    confidence: float = Field(description="The mean first-pass probability of the leader.")
    padded: float = Field(
        description="The same once each pool is doubled with candidates worse than all others."
    )
    rise: float
    ci: Interval


def dud_effect(subject: Subject) -> DudEffect:
    sample, plain = subject.sample, subject.first_pass.guesses.leader_probability
    runs = (run(fit.first_pass, _with_duds(fit.test.search)) for fit in subject.fits)
    padded = subject.folds.joined([Guesses.of(done).leader_probability for done in runs])
    rise = Measure(padded) - Measure(plain)
    ci = sample.interval(rise, subject.seed)
    rises = ci[0] > _RISE_THAT_MATTERS
    meaning = (
        "That rise is known as the dud effect, so do not compare confidence between pools that were built differently."
        if rises
        else "That is no meaningful rise."
    )
    return DudEffect(
        confidence=sample.mean(plain),
        padded=sample.mean(padded),
        rise=sample.mean(rise),
        ci=ci,
        concern=rises,
        verdict="Padding each pool with hopeless candidates moves the confidence in the first guess from "
        f"{sample.mean(plain):.3f} to {sample.mean(padded):.3f}. {meaning}",
    )


def _with_duds(search: Search) -> Search:
    """Each candidate gets a dud beside it, which scores as far below the channel's worst as it does above."""
    pool = search.pool
    twice = np.repeat(np.arange(pool.n_candidates), 2)

    def padded(channel: Channel) -> Channel:
        worst = group_reduce(np.minimum, channel.molecule, channel.score, pool.n_molecules)[channel.molecule]
        step = np.ptp(channel.score) / 100 if len(channel.score) else 0
        molecule = np.tile(channel.molecule, 2)
        score = np.append(channel.score, 2 * worst - channel.score - (step or 1))
        order = np.lexsort((-score, molecule))
        candidate = np.append(2 * channel.candidate, 2 * channel.candidate + 1)
        return replace(channel, candidate=candidate[order], molecule=molecule[order], score=score[order])

    doubled = replace(
        pool,
        molecule=pool.molecule[twice],
        smiles=pool.smiles.rows(twice),
        key=None,
        candidate_columns=taken(pool.candidate_columns, twice),
    )
    return Search(doubled, tuple(map(padded, search.channels)))
