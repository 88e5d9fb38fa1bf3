"""What every study of policies starts from: the data as they read it, under one class prior."""

from collections.abc import Sequence

from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset
from casmi_spec.io.source import Source
from casmi_spec.policy.class_prior import under_one_prior
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import as_read_by


def load_study(
    policy: Policy,
    candidates: Dataset | CandidateSources | None,
    truth: Source | None,
    molecules: Source | None,
    class_prior: Sequence[float] | None,
) -> tuple[Policy, Dataset]:
    """The policy and the dataset, set to the run's class prior, with each channel cut at the policy's depth."""
    dataset = as_read_by(policy, as_dataset(candidates, truth, molecules, policy.metric))
    (policy,), dataset = under_one_prior([policy], dataset, class_prior)
    return policy, dataset
