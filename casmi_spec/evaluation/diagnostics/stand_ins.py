"""The cost of losing each of many channels, without a new fit for each.

A new fit would let the other channels take over whatever they share with the lost one. Here they stand in for
it directly: its evidence is replaced by their least-squares prediction of it, which needs no answers.
"""

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, group_sum, ratio
from casmi_spec.evaluation.diagnostics.base import FoldFit, Subject
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import run
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.search import Scores

_RIDGE = 1e-6


def can_stand_in(policy: Policy) -> bool:
    """Whether the ranking is a fitted sum of the channels' evidence."""
    return isinstance(policy.ranking, Posterior)


def costs_with_stand_ins(subject: Subject) -> Floats:
    """[channel, molecule]: the loss in reciprocal rank, under the gates and the ranking."""
    return subject.folds.joined([_costs(fit) for fit in subject.fits])


def _costs(fit: FoldFit) -> Floats:
    lists = run(fit.policy, fit.test.search).lists
    search, value, ranking = lists.search, lists.scores.value, fit.policy.policy.ranking
    molecule, size = search.pool.molecule, search.pool.n_molecules
    # As in a fit, a candidate matters as much as it is probable, and only by how it differs within its pool.
    chance = np.exp(value)
    total = group_sum(molecule, chance, size)
    evidence = np.array([ranking.weighted_evidence(channel, search) for channel in search.channels])
    evidence -= np.array([ratio(group_sum(molecule, own * chance, size), total) for own in evidence])[
        :, molecule
    ]
    products = (evidence * chance * fit.test.sample.weight[molecule]) @ evidence.T
    inverse = np.linalg.inv(products + _RIDGE * np.diag(np.diag(products) + 1))
    # Rounding hides the last bits, which vary with the machine's linear algebra and would break ties.
    unpredicted = (inverse @ evidence / np.diag(inverse)[:, None]).round(6)
    listers = np.bincount(np.concatenate([each.candidate for each in search.channels]), minlength=len(value))

    def expected(values: Floats, kept: Bools) -> Floats:
        ranked = Lists.ranked(search, Scores(values))
        ranked = ranked.rows(kept[ranked.candidate])
        return fit.test.outcome(ranked.candidate, ranked.tie).expected

    without = [
        expected(value - own, listers > search.listed_by([channel]))
        for channel, own in zip(search.channels, unpredicted, strict=True)
    ]
    costs: Floats = expected(value, search.admitted) - np.array(without)
    return costs
