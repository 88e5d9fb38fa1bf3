"""A run has one class prior: the one given, or else the policy's own, or else the default.

It weighs the classes in every fit and figure, and it is the prior of any ranking that has one.
"""

from collections.abc import Sequence

import numpy as np

from casmi_spec.core.errors import InputError
from casmi_spec.data.dataset import Dataset
from casmi_spec.policy.document import Policy
from casmi_spec.stats.classes import class_shares


def own_prior(policy: Policy) -> Sequence[float] | None:
    return getattr(policy.ranking, "class_prior", None)


def one_prior(priors: Sequence[Sequence[float] | None], conflict: str) -> Sequence[float] | None:
    """The prior on which all that state one agree."""
    stated = [prior for prior in priors if prior is not None]
    for prior in stated:
        if not np.allclose(class_shares(prior), class_shares(stated[0])):
            raise InputError(f"there are two class priors, {list(stated[0])} and {list(prior)}: {conflict}")
    return stated[0] if stated else None


def policies_prior(policies: Sequence[Policy]) -> Sequence[float] | None:
    return one_prior(
        [own_prior(policy) for policy in policies],
        "the policies differ in `ranking.class_prior`, and one comparison weighs the classes in one way; make "
        "them agree, or give --class-prior, which replaces both",
    )


def under_one_prior(
    policies: Sequence[Policy],
    dataset: Dataset,
    class_prior: Sequence[float] | None,
    *,
    forecasts: bool = False,
    already_fitted: bool = False,
) -> tuple[list[Policy], Dataset]:
    """The policies and the dataset, both set to the run's class prior.

    `forecasts` says that the caller blends a figure over a `class` column. A fitted policy keeps its prior.
    """
    answers = dataset.answers
    given = one_prior(
        [class_prior, answers.sample.class_prior if answers and answers.sample.masked else None],
        "one was given with the masks and one as `class_prior`; give only one",
    )
    weighs = answers is not None and (
        answers.sample.masked or (forecasts and answers.sample.classes is not None)
    )
    settable = [not already_fitted and own_prior(policy) is not None for policy in policies]
    if given is not None:
        if not weighs and not any(settable):
            raise InputError(
                "a class prior was given, but nothing here would use it: there are no runs under masks, no "
                "forecast over a `class` column, and no ranking to fit that has a class prior; leave it out"
            )
        policies = [
            policy.having(ranking=policy.ranking.having(class_prior=list(given))) if can else policy
            for policy, can in zip(policies, settable, strict=True)
        ]
    if answers is None:
        return list(policies), dataset
    # Where nothing weighs the classes, policies may differ in their priors.
    sample = answers.sample.under(
        policies_prior(policies if weighs else policies[:1]) if given is None else given
    )
    return list(policies), dataset.with_sample(sample)
