"""The Gaussian prior over the coefficients: where they start, and how known answers may move them."""

from collections.abc import Mapping, Sequence

import numpy as np

from casmi_spec.core.arrays import Floats
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.posterior.copies import starting_shares
from casmi_spec.stages.ranking.posterior.declared import ListCoefficient, PosteriorTerms, PriorColumn
from casmi_spec.stages.ranking.posterior.learned import Likelihood, PosteriorFit, PriorFit
from casmi_spec.stages.ranking.posterior.list_terms import measured, terms_for
from casmi_spec.stages.ranking.posterior.priors import VALUE, columns_in, measured_prior
from casmi_spec.stages.search import Search

_POOL_TERM_VARIANCES = (9.0, 1.0, 1.0)
_LIST_OUTSIDE_VARIANCE = 0.25
_UNDECLARED = ListCoefficient()


def starting_point(
    terms: PosteriorTerms, lists: Sequence[Channel], search: Search, *, shared: bool
) -> PosteriorFit:
    """The units of the inputs and the starting coefficients, neither of which needs an answer.

    With `shared`, the lists of a role share each declared start; otherwise each list gets the whole of it.
    """
    units = {each.name: each.once(measured) for each in lists}
    shares = starting_shares(lists, units, search, terms.copies_from) if shared else np.ones(len(lists))
    channels = {
        each.name: units[each.name].having(
            candidate_terms={
                term: round(terms.lists.get(term, _UNDECLARED).start * share, 6)
                for term in terms_for(each, terms.lists)
            }
        )
        for each, share in zip(lists, shares.tolist(), strict=True)
    }
    priors = {
        column: fit
        for column, entry in columns_in(search.pool, terms.priors).items()
        if (fit := measured_prior(column, entry.start, search))
    }
    return PosteriorFit(
        channels=channels,
        priors=priors,
        outside_terms=[0.0] * len(_POOL_TERM_VARIANCES),
        support=terms.support.start if terms.support else None,
    )


def covariance(
    terms: PosteriorTerms, start: PosteriorFit, columns: Mapping[str, PriorColumn], n_structures: int
) -> Floats:
    """In the order of `as_vector`.

    A list's coefficients are a typical shape times its own strength, plus what all lists share, plus a small
    rest. On little data, that leaves about one number to learn for each list. With very few answers all of
    that is held back, and what they move is the start's overall scale, which changes probabilities but hardly ranks.
    """
    cells = [(name, term) for name, each in start.channels.items() for term in each.candidate_terms]
    names = np.array(cells, dtype=str).reshape(-1, 2).T
    owner, term = (np.unique(each, return_inverse=True)[1] for each in names)
    declared = [terms.lists.get(each, _UNDECLARED) for _, each in cells]
    strength = terms.strength_spread * np.array([each.start for each in declared])
    shared = np.array([each.shared_spread for each in declared])
    variances = [
        *(each.spread**2 for each in declared),
        *(
            (columns[name].spread if each == VALUE else columns[name].detail_spread) ** 2
            for name, prior in start.priors.items()
            for each in prior.candidate_terms
        ),
        *_POOL_TERM_VARIANCES,
        *([terms.support.spread**2] if terms.support else []),
        *[_LIST_OUTSIDE_VARIANCE] * (2 * len(start.channels)),
    ]
    matrix = np.diag(variances)
    matrix[: len(cells), : len(cells)] += (owner[:, None] == owner) * np.outer(strength, strength)
    matrix[: len(cells), : len(cells)] += (term[:, None] == term) * np.outer(shared, shared)
    inside = len(matrix) - len(start.pool_terms) - 2 * len(start.channels)
    matrix[:inside, :inside] /= 1 + (terms.answers_for_half / max(n_structures, 1)) ** 2
    scale = terms.scale_spread * as_vector(start)
    return matrix + np.outer(scale, scale)


def as_vector(fit: PosteriorFit) -> Floats:
    """The coefficients of the lists' terms, of the priors' terms, and then of "not in the pool"."""
    sources: list[Likelihood | PriorFit] = [*fit.channels.values(), *fit.priors.values()]
    inside = [value for each in sources for value in each.candidate_terms.values()]
    return np.array(
        inside + fit.pool_terms + [value for each in fit.channels.values() for value in each.outside_terms]
    )


def with_vector(fit: PosteriorFit, vector: Floats) -> PosteriorFit:
    """The same units and terms, with the coefficients of a vector in the order of `as_vector`."""
    values = iter(vector.tolist())
    inside = [{term: next(values) for term in each.candidate_terms} for each in fit.channels.values()]
    priors = {
        name: each.having(candidate_terms={term: next(values) for term in each.candidate_terms})
        for name, each in fit.priors.items()
    }
    outside = [next(values) for _ in fit.outside_terms]
    support = None if fit.support is None else next(values)
    channels = {
        name: each.having(candidate_terms=own, outside_terms=[next(values) for _ in each.outside_terms])
        for (name, each), own in zip(fit.channels.items(), inside, strict=True)
    }
    return PosteriorFit(channels=channels, priors=priors, outside_terms=outside, support=support)
