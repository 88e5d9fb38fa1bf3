"""Stone's search model: a prior over scenarios, updated by the searches that found nothing."""

from collections.abc import Sequence

import numpy as np

from casmi_spec.core.arrays import Floats, ratio
from casmi_spec.data.declarations import Role
from casmi_spec.stages.channels import ChannelRule
from casmi_spec.stages.search import Search

# Which of the novelty classes 1, 2 and 3 each role searches.
SEARCHES: dict[Role, tuple[int, int, int]] = {
    "library": (1, 0, 0),
    "database": (1, 1, 0),
    "expansion": (0, 0, 1),
}
_LEAST_PRIOR = 1e-12


def effective_detection(rule: ChannelRule, cap: float) -> float:
    return rule.working * min(rule.detection, cap)


def class_weights(search: Search, prior: Sequence[float], cap: float) -> Floats:
    """[molecule, class]: the prior after every channel that found nothing."""
    weights = np.tile(np.array(prior, dtype=float), (search.pool.n_molecules, 1))
    for channel in search.channels:
        detection = effective_detection(channel.rule, cap) * np.array(SEARCHES[channel.rule.role])
        weights[channel.found_nothing] *= np.maximum(1 - detection, _LEAST_PRIOR)
    return ratio(weights, weights.sum(axis=1, keepdims=True))


def log_prior(search: Search, weights: Floats, coverage: Sequence[float]) -> tuple[Floats, Floats]:
    """For each candidate, and for each molecule's "not in the pool"."""
    pool = search.pool
    inside, outside = np.zeros(pool.n_candidates), np.ones(pool.n_molecules)
    by_role = {
        role: search.listed_by(each for each in search.channels if each.rule.role == role)
        for role in SEARCHES
    }
    for index, covered in enumerate(coverage):
        proposed = np.any([listed for role, listed in by_role.items() if SEARCHES[role][index]], axis=0)
        count = np.bincount(pool.molecule[proposed], minlength=pool.n_molecules)
        mass = weights[:, index] * covered * (count > 0)
        inside += ratio(mass, count)[pool.molecule] * proposed
        outside -= mass
    return np.log(np.maximum(inside, _LEAST_PRIOR)), np.log(np.maximum(outside, _LEAST_PRIOR))
