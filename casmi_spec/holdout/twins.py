"""Twins between a holdout and a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.chem import lookup, twins
from casmi_spec.core.arrays import Array, Bools, Ints
from casmi_spec.core.profiles import MetricProfile


@dataclass(frozen=True)
class Side:
    shared_key: Array
    readable: Bools


def twins_between(ours: Sequence[str], theirs: Sequence[str], profile: MetricProfile) -> tuple[Side, Side]:
    found = twins.twins_between(ours, theirs, profile)
    key = lookup.keys((ours[index] for index in found.ours), profile)
    one, other = np.full(len(ours), "", dtype=object), np.full(len(theirs), "", dtype=object)
    one[found.ours] = other[found.theirs] = [key[ours[index]] for index in found.ours]
    return Side(one, found.ours_readable), Side(other, found.theirs_readable)


def twins_within(texts: Sequence[str], profile: MetricProfile) -> Ints:
    return twins.twins_within(texts, profile)[1]
