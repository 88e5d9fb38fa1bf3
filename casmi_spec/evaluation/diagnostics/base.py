"""What every diagnostic is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats, group_sum
from casmi_spec.core.results import Record
from casmi_spec.data.dataset import Dataset
from casmi_spec.evaluation.crossfit import Scored, cross_fit
from casmi_spec.metric.ties import Outcome
from casmi_spec.policy.document import Policy
from casmi_spec.stages.training import Training


class Diagnostic(Record):
    concern: bool = Field(description="Whether it found something to act on.")
    verdict: str


@dataclass(frozen=True)
class Subject:
    dataset: Dataset
    policy: Policy
    training: Training
    folds: int
    seed: int

    def cross_fit(self, *policies: Policy) -> list[Scored]:
        return cross_fit(policies, self.training, self.folds, self.seed)

    @cached_property
    def scored(self) -> Scored:
        return self.cross_fit(self.policy)[0]

    @cached_property
    def alone(self) -> dict[str, Outcome]:
        return {channel.name: self.training.alone(channel) for channel in self.training.search.channels}

    @cached_property
    def n_hits(self) -> Floats:
        """Right candidates in each molecule's pool, before any gate."""
        pool = self.dataset.pool
        return group_sum(pool.molecule, self.training.hit, pool.n_molecules)


def correlation(first: Floats, second: Floats) -> float | None:
    """None where either does not vary."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(first, second)[0, 1])
