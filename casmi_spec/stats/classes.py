"""Novelty classes: 1 has public spectra, 2 is a known structure without them, 3 is in no database."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Array, Floats
from casmi_spec.core.errors import InputError
from casmi_spec.core.results import Interval, Record

CLASSES = ("1", "2", "3")
_MIX_STEPS = 100


class Blend(Record):
    """A mean over classes, weighted by their shares in the hidden test rather than in the holdout."""

    class_prior: list[float]
    unmeasured: list[str] = Field(description="Classes with a share but no molecule. Then there is no blend.")
    value: float | None
    ci: Interval | None


def class_shares(prior: Sequence[float]) -> Floats:
    shares = np.array(prior, dtype=float)
    if len(shares) != len(CLASSES) or not (shares >= 0).all() or abs(shares.sum() - 1) > 0.011:
        raise InputError(f"the class prior is {list(prior)}; give three shares that add up to 1")
    normal: Floats = shares / shares.sum()
    return normal


def class_weights(labels: Array, prior: Sequence[float]) -> Floats:
    """A weight for each molecule that gives each class its share; 0 outside the three classes."""
    weight = np.zeros(len(labels))
    for label, share in zip(CLASSES, class_shares(prior), strict=True):
        weight[labels == label] = share * len(labels) / max(np.count_nonzero(labels == label), 1)
    return weight


def class_mixes() -> Floats:
    """[mix, class]: an even grid over all mixes of three classes."""
    first, second = np.triu_indices(_MIX_STEPS + 1)
    mixes: Floats = (np.column_stack([first, second - first, _MIX_STEPS - second]) + 1 / 3) / (_MIX_STEPS + 1)
    return mixes
