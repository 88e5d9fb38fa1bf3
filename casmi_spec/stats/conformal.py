"""Conformal selection (Jin and Candès, JMLR 2023): accepting top hits at a promised share of errors."""

import math
from dataclasses import dataclass

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints

# A p-value that equals its bound must pass, however the two were rounded.
_SLACK = 1e-9


@dataclass(frozen=True)
class ConformalTest:
    """New top hits, each set against the top hits whose answers are known."""

    n_known: int
    """Distinct structures among the known answers."""
    wrong_as_high: Floats
    """For each new top hit, how many known ones are wrong and score at least as high."""

    @classmethod
    def of(cls, new: Floats, known: Floats, wrong: Bools, group: Ints) -> "ConformalTest":
        """The known top hits of one `group` are repeats of a structure, and share one count between them."""
        _, member, repeats = np.unique(group, return_inverse=True, return_counts=True)
        score, share = known[wrong], 1 / repeats[member[wrong]]
        order = np.lexsort((share, -score))
        counted = np.append(0.0, np.cumsum(share[order]))
        return cls(len(repeats), counted[np.searchsorted(-score[order], -new, side="right")])

    @property
    def p_values(self) -> Floats:
        return (1 + self.wrong_as_high) / (1 + self.n_known)

    @property
    def q_values(self) -> Floats:
        """For each new top hit, the least error rate at which Benjamini and Hochberg's rule accepts it."""
        order = np.argsort(self.wrong_as_high)
        bounds = self.p_values[order] / self._shares
        q_values = np.empty(len(order))
        q_values[order] = np.minimum.accumulate(bounds[::-1])[::-1]
        return q_values

    def accepted(self, max_error: float) -> Bools:
        return self.q_values <= max_error + _SLACK

    def known_needed(self, max_error: float) -> int | None:
        """How many known answers would get a top hit accepted, if wrong ones stayed as frequent at each score.

        None if no number would: then too many of the best-scoring known top hits are wrong.
        """
        bound = max_error * self._shares
        room = bound - np.sort(self.wrong_as_high) / max(self.n_known, 1)
        reachable = room > _SLACK
        if not reachable.any():
            return None
        return math.ceil(float(((1 - bound[reachable]) / room[reachable]).min()) - _SLACK)

    @property
    def _shares(self) -> Floats:
        """The share of the new top hits that is accepted by taking the best one, the best two, and so on."""
        count = len(self.wrong_as_high)
        return np.arange(1, count + 1) / max(count, 1)


def on_one_scale(scores: Floats, yardsticks: Floats, final_yardsticks: Floats) -> Floats:
    """Scores from one fold's fit, moved to the scale of the final fit. Both fits also scored the same new hits.

    Each score keeps its place among those. Left as they were, scores that tie under any one fit would fall on both
    sides of the new hits, and about half of the wrong ones would go uncounted.
    """
    higher = len(yardsticks) - np.searchsorted(np.sort(yardsticks), scores, side="right")
    steps = np.concatenate([[-np.inf], np.sort(final_yardsticks), [np.inf]])
    reached = np.maximum(len(final_yardsticks) - higher, 0)
    moved: Floats = np.maximum(steps[reached], np.nextafter(steps[reached + 1], -np.inf))
    return moved


def fewest_known(max_error: float) -> int:
    """With fewer known answers than this, nothing can be accepted even if all of them are right."""
    return math.ceil(1 / max_error - 1 - _SLACK)
