"""A conditional logit with an outside option and a Gaussian prior.

Newton's method converges in a few steps here, in less time than importing SciPy's optimisers takes.
That import alone is about half of all the time that a warm `evaluate` is allowed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from casmi_spec.core.arrays import Bools, Floats, Ints, group_reduce, group_sum, run_starts
from casmi_spec.core.errors import log

_MOST_STEPS = 50
_TOLERANCE = 1e-7
_BLOCK_ROWS = 2**12
_THREADS = ThreadpoolController()


def normalised(molecule: Ints, inside: Floats, outside: Floats) -> tuple[Floats, Floats]:
    """Log probabilities from the log weights of candidates and of each molecule's outside option."""
    peak = np.fmax(group_reduce(np.maximum, molecule, inside, len(outside)), outside)
    total = group_sum(molecule, np.exp(inside - peak[molecule]), len(outside)) + np.exp(outside - peak)
    scale = peak + np.log(total)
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

    def _blocks(self) -> Iterator[slice]:
        return (slice(start, start + _BLOCK_ROWS) for start in range(0, len(self.molecule), _BLOCK_ROWS))

    def _shares(self) -> tuple[Floats, Floats]:
        """How much of its molecule's observation each option is. Several right answers share it."""
        n_hits = group_sum(self.molecule, self.hit, len(self.weight))
        return self.hit * (self.weight / np.maximum(n_hits, 1))[self.molecule], self.weight * (n_hits == 0)

    def log_probabilities(self, coefficients: Floats) -> tuple[Floats, Floats]:
        split = len(self.inside)
        inside = np.concatenate([coefficients[:split] @ self.inside[:, block] for block in self._blocks()])
        outside = coefficients[split:] @ self.outside
        return normalised(self.molecule, inside + self.inside_offset, outside + self.outside_offset)

    def log_likelihood(self, inside: Floats, outside: Floats) -> float:
        observed_inside, observed_outside = self._shares()
        return float(observed_inside @ inside + observed_outside @ outside)

    def derivatives(self, inside: Floats, outside: Floats) -> tuple[Floats, Floats]:
        """The gradient and the negated Hessian, given the log probabilities."""
        split, chance, chance_outside = len(self.inside), np.exp(inside), np.exp(outside)
        observed_inside, observed_outside = self._shares()
        expected = np.zeros((split + len(self.outside), len(self.weight)))
        second = np.zeros((len(expected),) * 2)
        observed = np.zeros(len(expected))
        for block in self._blocks():
            features, owner = self.inside[:, block].astype(float), self.molecule[block]
            weighted, starts = features * chance[block], np.flatnonzero(run_starts(owner))
            expected[:split, owner[starts]] += np.add.reduceat(weighted, starts, axis=1)
            second[:split, :split] += (weighted * self.weight[owner]) @ features.T
            observed[:split] += features @ observed_inside[block]
        expected[split:] = self.outside * chance_outside
        second[split:, split:] = (expected[split:] * self.weight) @ self.outside.T
        observed[split:] = self.outside @ observed_outside
        return observed - expected @ self.weight, second - (expected * self.weight) @ expected.T


def most_probable(choices: Choices, mean: Floats, covariance: Floats, start: Floats | None = None) -> Floats:
    """The coefficients that maximise likelihood times prior. A `start` near them saves steps."""
    # The products here are too thin for threads to help, and spinning threads cripple a busy machine.
    with _THREADS.limit(limits=1, user_api="blas"):
        return _newton(choices, mean, covariance, mean if start is None else start)


def _newton(choices: Choices, mean: Floats, covariance: Floats, start: Floats) -> Floats:
    precision = np.linalg.inv(covariance)

    def assess(coefficients: Floats) -> tuple[float, tuple[Floats, Floats]]:
        logs = choices.log_probabilities(coefficients)
        return choices.log_likelihood(*logs) - float(
            (coefficients - mean) @ precision @ (coefficients - mean)
        ) / 2, logs

    if not len(choices.molecule):
        return mean
    coefficients = start
    objective, logs = assess(coefficients)
    for _ in range(_MOST_STEPS):
        gradient, curvature = choices.derivatives(*logs)
        gradient = gradient - precision @ (coefficients - mean)
        step = np.linalg.solve(curvature + precision, gradient)
        if gradient @ step < _TOLERANCE:
            return coefficients
        while (trial := assess(coefficients + step))[0] < objective and gradient @ step > _TOLERANCE:
            step /= 2
        coefficients, (objective, logs) = coefficients + step, trial
    log.warning(
        f"a fit did not converge in {_MOST_STEPS} steps, so its ranking and probabilities may be poor; look for "
        "extreme `weights` or boosts in the policy"
    )
    return coefficients
