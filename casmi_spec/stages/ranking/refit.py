"""Fitting a conditional logit again after a small change, without building its features or its Hessian again.

The method is BFGS, begun at the earlier fit's coefficients and Hessian. Those decide only how many steps it takes:
it reaches the same optimum as Newton's method, by a test that is at least as strict.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.stages.ranking.logit import TOLERANCE, Choices, Optimum, normalised, one_thread

_MOST_STEPS = 40

Solve = Callable[[Floats], Floats]
"""Multiplies by the inverse of the Hessian that the search begins with."""


@dataclass(frozen=True)
class Refit:
    """A logit that shares most of its candidates' features with an earlier one. It centres them all in each pool."""

    choices: Choices
    """Its `inside` holds only the features that have changed."""
    changed: Bools
    """For each of the earlier features."""
    earlier_inside: Floats
    kept: Bools
    """For each of the earlier candidates, whether it is still there."""

    def most_probable(self, mean: Floats, covariance: Floats, earlier: Optimum) -> Floats | None:
        """None if the earlier fit is too unlike this one to lead to its optimum soon."""
        if not self.kept.any():
            return mean
        # It factorises these matrices several times faster than numpy inverts them.
        from scipy.linalg import LinAlgError, cho_factor, cho_solve, cholesky, lapack

        used = self._used()
        with one_thread(), suppress(LinAlgError):
            upper, _ = lapack.dpotri(cholesky(covariance))
            precision = upper + upper.T - np.diag(upper.diagonal())
            hessian = cho_factor(earlier.curvature * np.outer(used, used) + precision)
            solve = partial(cho_solve, hessian, check_finite=False)
            return self._bfgs(earlier.coefficients, solve, mean, covariance, precision)
        return None

    def _bfgs(
        self, coefficients: Floats, solve: Solve, mean: Floats, covariance: Floats, precision: Floats
    ) -> Floats | None:
        choices, split = self.choices, len(self.changed)

        def assess(coefficients: Floats, inside: Floats) -> tuple[float, tuple[Floats, Floats]]:
            outside = coefficients[split:] @ choices.outside + choices.outside_offset
            logs, moved = normalised(choices.molecule, inside, outside), coefficients - mean
            return choices.log_likelihood(*logs) - float(moved @ precision @ moved) / 2, logs

        inside = self._log_weights(coefficients[:split]) + choices.inside_offset
        objective, logs = assess(coefficients, inside)
        gradient = self._gradient(*logs) - precision @ (coefficients - mean)
        history: list[tuple[Floats, Floats]] = []
        for _ in range(_MOST_STEPS):
            # Data can only add to the prior's curvature, so this is an upper bound on what Newton's method tests.
            if gradient @ covariance @ gradient < TOLERANCE:
                return coefficients
            step = _direction(gradient, solve, history)
            shift = self._log_weights(step[:split])
            while (trial := assess(coefficients + step, inside + shift))[0] < objective - TOLERANCE:
                step, shift = step / 2, shift / 2
            coefficients, inside, (objective, logs) = coefficients + step, inside + shift, trial
            before, gradient = gradient, self._gradient(*logs) - precision @ (coefficients - mean)
            if step @ (before - gradient) > 0:
                history.append((step, before - gradient))
        return None

    def _used(self) -> Bools:
        """For each coefficient, whether its feature is anything but 0."""
        inside = ~self.changed
        inside[self.changed] = self.choices.inside.any(axis=1)
        return np.append(inside, self.choices.outside.any(axis=1))

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.choices.molecule)

    def _centred(self, values: Floats) -> Floats:
        """The earlier features need this too, as a pool that has lost candidates has a new mean."""
        sizes = self._sizes
        sums = np.add.reduceat(values, np.cumsum(sizes) - sizes, dtype=float)
        return values - np.repeat(sums / sizes, sizes)

    def _log_weights(self, coefficients: Floats) -> Floats:
        coefficients = coefficients.astype(np.float32)
        unchanged = ((coefficients * ~self.changed) @ self.earlier_inside)[self.kept]
        return self._centred(unchanged + coefficients[self.changed] @ self.choices.inside)

    def _gradient(self, log_inside: Floats, log_outside: Floats) -> Floats:
        """Of the log likelihood."""
        choices, (observed, observed_outside) = self.choices, self.choices.observed
        residual = np.zeros(len(self.kept), dtype=np.float32)
        residual[self.kept] = self._centred(observed - np.exp(log_inside) * choices.weight[choices.molecule])
        inside = self.earlier_inside @ residual
        inside[self.changed] = choices.inside @ residual[self.kept]
        return np.append(inside, choices.outside @ (observed_outside - np.exp(log_outside) * choices.weight))


def _direction(gradient: Floats, solve: Solve, history: list[tuple[Floats, Floats]]) -> Floats:
    """The inverse Hessian times the gradient, corrected for how the gradient fell along each earlier step."""
    if not history:
        return solve(gradient)
    *older, (step, fall) = history
    along = (step @ gradient) / (step @ fall)
    direction = _direction(gradient - along * fall, solve, older)
    corrected: Floats = direction + (along - (fall @ direction) / (step @ fall)) * step
    return corrected
