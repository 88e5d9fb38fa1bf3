"""The truth as the pool sees it. It is kept apart from the pool, so that applying a policy cannot read it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.core.arrays import Array, Bools
from casmi_spec.data.columns import labels_of
from casmi_spec.data.masks import Masks
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.data.truth import Truth
from casmi_spec.stats.classes import CLASSES
from casmi_spec.stats.sample import Sample


@dataclass(frozen=True)
class Answers:
    truth: Truth
    hit: Bools
    """For each candidate."""
    sample: Sample
    declared_roles: Mapping[str, str]
    """The roles that the table states for its channels, by which runs under masks are checked."""


def answers_of(
    truth: Truth, hit: Bools, pool: Pool, listings: Mapping[str, Listing], masks: Masks | None
) -> Answers:
    sample = Sample.of(truth.groups(), class_labels(pool.molecule_columns))
    if masks:
        sample = replace(sample, masked=True).under(masks.class_prior)
    return Answers(truth, hit, sample, {name: own.role for name, own in listings.items() if own.role})


def class_labels(columns: Mapping[str, Array]) -> Array | None:
    """Each molecule's novelty class as "1", "2" or "3", if the `class` column holds these."""
    if "class" not in columns:
        return None
    written = labels_of(columns["class"])
    labels = np.array([label.lower().removeprefix("class").strip(" _") for label in written], dtype=object)
    return labels if set(labels) & set(CLASSES) else None
