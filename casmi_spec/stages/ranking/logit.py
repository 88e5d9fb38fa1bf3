"""A conditional logit with an outside option and a Gaussian prior.

Newton's method converges in a few steps here, in less time than importing SciPy's optimisers takes.
That import alone is about half of all the time that a warm `evaluate` is allowed.
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from casmi_spec.core.arrays import (
    Bools,
    Floats,
    Ints,
    group_reduce,
    group_sum,
    ratio,
    renumbering,
    run_starts,
)
from casmi_spec.core.errors import log
from casmi_spec.stages.training import Training

_MOST_STEPS = 50
TOLERANCE = 1e-7
_BLOCK_ROWS = 2**12


@cache
def _blas(has_scipy: bool) -> ThreadpoolController:
    """Finding the libraries is slow, so it is done again only when SciPy has brought its own."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """The products here are too thin for threads to help, and spinning threads cripple a busy machine."""
    limit: AbstractContextManager[object] = _blas("scipy.linalg" in sys.modules).limit(
        limits=1, user_api="blas"
    )
    return limit


def normalised(molecule: Ints, inside: Floats, outside: Floats) -> tuple[Floats, Floats]:
    """Log probabilities from the log weights of candidates and of each molecule's outside option."""
    peak = np.fmax(group_reduce(np.maximum, molecule, inside, len(outside)), outside)
    total = group_reduce(np.add, molecule, np.exp(inside - peak[molecule]), len(outside), empty=0)
    scale = peak + np.log(total + np.exp(outside - peak))
    return inside - scale[molecule], outside - scale


@dataclass(frozen=True)
class Choices:
    """Molecules with at least one candidate each. The coefficients are those of `inside`, then `outside`."""

    molecule: Ints
    inside: Floats
    """[feature, candidate]"""
    outside: Floats
    """[feature, molecule]"""
    inside_offset: Floats
    outside_offset: Floats
    hit: Bools
    weight: Floats

    @classmethod
    def of(
        cls, training: Training, inside: Floats, outside: Floats, offsets: tuple[Floats, Floats]
    ) -> "Choices":
        """Among the admitted candidates. `inside` has a column for each of those; the rest covers the whole pool."""
        search = training.search
        rows, molecules = search.admitted, search.size > 0
        return cls(
            molecule=renumbering(molecules)[search.pool.molecule[rows]].astype(np.intp),
            inside=inside,
            outside=outside[:, molecules],
            inside_offset=offsets[0][rows],
            outside_offset=offsets[1][molecules],
            hit=training.hit[rows],
            weight=training.weight[molecules],
        )

    def _blocks(self) -> Iterator[slice]:
        return (slice(start, start + _BLOCK_ROWS) for start in range(0, len(self.molecule), _BLOCK_ROWS))

    @cached_property
    def observed(self) -> tuple[Floats, Floats]:
        """How much of its molecule's observation each option is. Several right answers share it."""
        n_hits = group_sum(self.molecule, self.hit, len(self.weight))
        return self.hit * (self.weight / np.maximum(n_hits, 1))[self.molecule], self.weight * (n_hits == 0)

    def log_probabilities(self, coefficients: Floats) -> tuple[Floats, Floats]:
        split = len(self.inside)
        inside = np.concatenate([coefficients[:split] @ self.inside[:, block] for block in self._blocks()])
        outside = coefficients[split:] @ self.outside
        return normalised(self.molecule, inside + self.inside_offset, outside + self.outside_offset)

    def log_likelihood(self, inside: Floats, outside: Floats) -> float:
        observed_inside, observed_outside = self.observed
        return float(observed_inside @ inside + observed_outside @ outside)

    def derivatives(self, inside: Floats, outside: Floats) -> tuple[Floats, Floats]:
        """The gradient and the negated Hessian, given the log probabilities."""
        split, (observed_inside, observed_outside) = len(self.inside), self.observed
        root = np.sqrt(np.exp(inside) * self.weight[self.molecule])
        # [feature, molecule]: each feature's expected value, times the molecule's weight.
        expected = np.zeros((split + len(self.outside), len(self.weight)))
        second = np.zeros((len(expected),) * 2)
        for block in self._blocks():
            features, owner = self.inside[:, block].astype(float), self.molecule[block]
            # A matrix times its own transpose takes half the work of any other product.
            features *= root[block]
            second[:split, :split] += features @ features.T
            features *= root[block]
            starts = np.flatnonzero(run_starts(owner))
            expected[:split, owner[starts]] += np.add.reduceat(features, starts, axis=1)
        expected[split:] = self.outside * np.exp(outside) * self.weight
        second[split:, split:] = expected[split:] @ self.outside.T
        observed = np.append(
            self.inside[:, self.hit] @ observed_inside[self.hit], self.outside @ observed_outside
        )
        scaled = ratio(expected, np.sqrt(self.weight))
        return observed - expected.sum(axis=1), second - scaled @ scaled.T


class Optimum(NamedTuple):
    coefficients: Floats
    curvature: Floats
    """The negated Hessian of the log likelihood there."""


def most_probable(choices: Choices, mean: Floats, covariance: Floats) -> Optimum:
    """The coefficients that maximise likelihood times prior."""
    with one_thread():
        return _newton(choices, mean, covariance)


def _newton(choices: Choices, mean: Floats, covariance: Floats) -> Optimum:
    precision = np.linalg.inv(covariance)

    def assess(coefficients: Floats) -> tuple[float, tuple[Floats, Floats]]:
        logs = choices.log_probabilities(coefficients)
        moved = coefficients - mean
        return choices.log_likelihood(*logs) - float(moved @ precision @ moved) / 2, logs

    if not len(choices.molecule):
        return Optimum(mean, np.zeros_like(covariance))
    coefficients = mean
    objective, logs = assess(coefficients)
    for _ in range(_MOST_STEPS):
        gradient, curvature = choices.derivatives(*logs)
        gradient = gradient - precision @ (coefficients - mean)
        step = np.linalg.solve(curvature + precision, gradient)
        if gradient @ step < TOLERANCE:
            return Optimum(coefficients, curvature)
        while (trial := assess(coefficients + step))[0] < objective and gradient @ step > TOLERANCE:
            step /= 2
        coefficients, (objective, logs) = coefficients + step, trial
    log.warning(
        f"a fit did not converge in {_MOST_STEPS} steps, so its ranking and probabilities may be poor; look for "
        "extreme `weights` or boosts in the policy"
    )
    return Optimum(coefficients, curvature)
