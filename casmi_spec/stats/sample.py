"""The molecules that a figure is measured on. Every mean, interval and test goes through them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from casmi_spec.core.arrays import Array, Bools, Floats, Ints, group_sum, marked, stable_hashes
from casmi_spec.core.defaults import CLASS_PRIOR
from casmi_spec.core.results import Interval
from casmi_spec.stats.classes import CLASSES, Blend, class_shares, class_weights
from casmi_spec.stats.folds import Folds
from casmi_spec.stats.measure import Measure, as_measure
from casmi_spec.stats.resampling import (
    bootstrap_sums,
    central_interval,
    sign_flip_sums,
    small_sample_factor,
    tail_probability,
)

# With fewer true structures than this, resampling them understates the doubt.
_FEW_STRUCTURES = 30


@dataclass(frozen=True)
class Sample:
    """Molecules that share a true structure are one draw, and under masks each class counts by its share."""

    group: Ints
    """For each molecule; equal for equal true structures."""
    weight: Floats
    """For each molecule, how much it counts; 1 on average."""
    classes: Array | None = None
    """For each molecule, its novelty class as "1", "2" or "3", if classes are known."""
    class_prior: Sequence[float] | None = None
    """None until somebody states one."""
    masked: bool = False
    """True if the classes come from runs under masks, so that their sizes say nothing of their shares."""

    @classmethod
    def of(cls, group: Ints, classes: Array | None = None) -> "Sample":
        """Molecules that all count the same."""
        return cls(group, np.ones(len(group)), classes)

    def under(self, class_prior: Sequence[float] | None) -> "Sample":
        stated = replace(self, class_prior=class_prior)
        return stated.blended if self.masked else stated

    def take(self, molecules: Bools) -> "Sample":
        classes = None if self.classes is None else self.classes[molecules]
        return replace(self, group=self.group[molecules], weight=self.weight[molecules], classes=classes)

    def part(self, molecules: Bools) -> "Sample":
        """Some molecules, to report on. Those of a class whose share is 0 still have a mean of their own."""
        part = self.take(molecules)
        return part if part.weight.any() else replace(part, weight=np.ones(len(part)))

    def folds(self, count: int, seed: int) -> Folds:
        return Folds.of(self.group, count, seed)

    def __len__(self) -> int:
        return len(self.group)

    @cached_property
    def structure(self) -> Ints:
        """For each molecule, its true structure, numbered from 0 without gaps."""
        return np.unique(self.group, return_inverse=True)[1]

    @property
    def n_structures(self) -> int:
        """The number of independent draws."""
        return int(np.count_nonzero(group_sum(self.structure, self.weight, 0)))

    def one_for_each_structure(self, ids: Array, among: Bools | None = None) -> Bools:
        """Independent molecules, for a test that takes no weights: each is picked with a chance by its weight."""
        index = np.flatnonzero((self.weight > 0) & (True if among is None else among))
        uniform = (stable_hashes(ids[index]) + 0.5) / 2**63
        index = index[np.argsort(-np.log(uniform) / self.weight[index], kind="stable")]
        return marked(index[np.unique(self.group[index], return_index=True)[1]], len(self))

    def totals(self, values: Floats | Bools) -> Floats:
        """For each true structure, the weighted sum of its molecules' values."""
        return group_sum(self.structure, values * self.weight, 0)

    def mean(self, values: Floats | Bools | Measure) -> float:
        """The weighted mean. It does not depend on the order of the molecules."""
        plain = values.values if isinstance(values, Measure) else values
        return math.fsum((plain * self.weight).tolist()) / (math.fsum(self.weight.tolist()) or 1)

    def standard_error(self, values: Floats | Measure) -> float:
        measure = as_measure(values)
        return self._plain_error(measure.values) * self.widening(measure)

    def interval(self, values: Floats | Measure, seed: int, level: float = 0.95) -> Interval:
        return self.intervals([values], seed, level)[0]

    def intervals(self, series: Sequence[Floats | Measure], seed: int, level: float = 0.95) -> list[Interval]:
        """For the mean of each series, by resampling true structures. One seed draws the same ones for all."""
        measures = [as_measure(values) for values in series]
        weights = self.totals(np.ones(len(self)))
        totals = [weights, *(self.totals(measure.values) for measure in measures)]
        sums = bootstrap_sums([own[weights > 0] for own in totals], seed, level)
        return [
            self._widened(measure, central_interval(own / sums[0], level), level)
            for measure, own in zip(measures, sums[1:], strict=True)
        ]

    def sign_flips(self, differences: Sequence[Floats | Measure], draws: int, seed: int) -> Floats:
        """[series, draw]: the mean differences that would be seen if each structure's sign were a coin toss."""
        measures = [as_measure(values) for values in differences]
        sums = sign_flip_sums([self.totals(measure.values) for measure in measures], draws, seed)
        means: Floats = sums / self.weight.sum() * np.array([[self.widening(each)] for each in measures])
        return means

    def p_values(self, differences: Sequence[Floats | Measure], draws: int, seed: int) -> Floats:
        """Two-sided, against a mean difference of 0. They are not corrected for their number."""
        null = np.abs(self.sign_flips(differences, draws, seed))
        observed = (abs(self.mean(each)) for each in differences)
        return np.array([tail_probability(*pair) for pair in zip(null, observed, strict=True)])

    @property
    def shares(self) -> Floats:
        return class_shares(CLASS_PRIOR if self.class_prior is None else self.class_prior)

    @property
    def unmeasured(self) -> list[str]:
        """The classes that have a share but no molecule."""
        present = set(() if self.classes is None else self.classes)
        return [
            name for name, share in zip(CLASSES, self.shares, strict=True) if share and name not in present
        ]

    @property
    def blended(self) -> "Sample":
        """The same molecules, with each class counting by its share."""
        assert self.classes is not None
        return replace(self, weight=class_weights(self.classes, self.shares.tolist()))

    def blend(self, values: Floats | Measure, seed: int) -> Blend:
        shares, unmeasured = self.shares.tolist(), self.unmeasured
        if unmeasured:
            return Blend(class_prior=shares, unmeasured=unmeasured, value=None, ci=None)
        blended = self.blended
        return Blend(
            class_prior=shares, unmeasured=[], value=blended.mean(values), ci=blended.interval(values, seed)
        )

    def _plain_error(self, values: Floats) -> float:
        units = self.n_structures
        squares = (self.totals(values - self.mean(values)) ** 2).sum()
        return float(np.sqrt(squares * units / max(units - 1, 1)) / (self.weight.sum() or 1))

    def widening(self, measure: Measure) -> float:
        """Each molecule helps to fit the models that score the others, so out-of-fold scores are correlated.

        That adds at most the variance that refitting gives one molecule's score, which is part of the whole.
        """
        if measure.refit is None or not (error := self._plain_error(measure.values)):
            return 1.0
        return math.hypot(1, min(1, self._plain_error(measure.refit) / error))

    def _widened(self, measure: Measure, resampled: Interval, level: float) -> Interval:
        mean, (least, most), (low, high) = self.mean(measure), measure.bounds, resampled
        weights = self.totals(np.ones(len(self)))
        draws = weights.sum() ** 2 / (weights**2).sum()
        few = draws < _FEW_STRUCTURES
        extra = self.widening(measure) * (small_sample_factor(draws, level) if few else 1) - 1
        low, high = low - extra * (mean - low), high + extra * (high - mean)
        if few or math.isclose(low, high, abs_tol=1e-12):
            # So large a share of molecules, with any scores at all, could have been missed by so few draws.
            unseen = 1 - ((1 - level) / 2) ** (1 / draws)
            low, high = min(low, mean - unseen * (mean - least)), max(high, mean + unseen * (most - mean))
        return float(max(low, least)), float(min(high, most))
