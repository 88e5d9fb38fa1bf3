"""How much say each list starts with, so that an engine given twice does not count twice."""

from collections.abc import Mapping, Sequence

import numpy as np

from casmi_spec.core.arrays import Floats, Ints, ratio, renumbering
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.ranking.logit import one_thread
from casmi_spec.stages.ranking.posterior.learned import Likelihood
from casmi_spec.stages.ranking.posterior.list_terms import level
from casmi_spec.stages.search import Search


def starting_shares(
    lists: Sequence[Channel], units: Mapping[str, Likelihood], search: Search, copies_from: float
) -> Floats:
    """For each list, 1 / sqrt(independent lists in its role), split among those that copy each other.

    The root is there because engines that read one spectrum are far from independent, even if none is a copy.
    """
    copied = np.clip((_correlations(lists, units, search) - copies_from) / (1 - copies_from), 0, 1)
    np.fill_diagonal(copied, 1)
    speaks = np.array([(each.weight * each.length).any() for each in lists])
    own = ratio(speaks * 1.0, copied @ speaks)
    roles = np.array([each.rule.role for each in lists])
    return ratio(own, np.sqrt((roles[:, None] == roles) @ own))


def _correlations(lists: Sequence[Channel], units: Mapping[str, Likelihood], search: Search) -> Floats:
    """Of what each list says about the candidates that it would put in a slot.

    Levels are part of that, so two engines that give only top hits are not copies merely because they agree.
    """
    said = [each.once(_said, units[each.name], search.cutoff) for each in lists]
    slotted = np.zeros(search.pool.n_candidates, dtype=bool)
    for candidate, _ in said:
        slotted[candidate] = True
    column, values = renumbering(slotted), np.zeros((len(lists), np.count_nonzero(slotted)))
    for row, (candidate, value) in zip(values, said, strict=True):
        row[column[candidate]] = value
    with one_thread():
        products = values @ values.T
    size = np.sqrt(products.diagonal())
    return ratio(products, np.outer(size, size))


def _said(channel: Channel, units: Likelihood, cutoff: int) -> tuple[Ints, Floats]:
    rows = channel.rank <= cutoff
    value = 1 / channel.rank[rows] + level(channel.score[rows], units)
    return channel.candidate[rows], value - value.sum() / max(len(value), 1)
