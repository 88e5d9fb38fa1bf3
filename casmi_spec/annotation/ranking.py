"""Ranking every feature, so that none is ranked by a fit that saw its answer."""

from dataclasses import replace

import numpy as np

from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.annotation.shortlist import Shortlist
from casmi_spec.core.arrays import marked, stable_hashes
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Fitted, fit_policy, unfitted
from casmi_spec.stages.search import Search
from casmi_spec.stages.training import Training
from casmi_spec.stats.conformal import on_one_scale

_MOST_YARDSTICKS = 1_000


def shortlist_of(
    ranker: Policy | Fitted, search: Search, answers: KnownAnswers | None, top: int, folds: int, seed: int
) -> Shortlist:
    if isinstance(ranker, Fitted):
        return Shortlist.of(ranker, search, top)
    # One known structure leaves nothing to fit on once it is held out.
    if answers is None or not ranker.needs_fit() or (answers.n_structures < 2 and ranker.ranks_unfitted):
        return Shortlist.of(unfitted(ranker), search, top)
    return _cross_fitted(ranker, search, answers, top, folds, seed)


def _cross_fitted(
    policy: Policy, search: Search, answers: KnownAnswers, top: int, folds: int, seed: int
) -> Shortlist:
    """Known features are ranked out of fold, and the rest by a fit on all the known ones."""
    training = answers.training(search)
    held_out = training.sample.folds(folds, seed).held_out()
    parts, yardsticks = [], None
    if not answers.known.all():
        others = search.take(~answers.known)
        rest = Shortlist.of(fit_policy(policy, training.to_fit()), others, top)
        parts.append(rest.within(search, ~answers.known))
        with_hit = rest.molecule[rest.rank == 1]
        by_hash = with_hit[np.argsort(stable_hashes(others.pool.ids[with_hit]))]
        chosen = marked(by_hash[:_MOST_YARDSTICKS], others.pool.n_molecules)
        if chosen.any():
            yardsticks = others.take(chosen), rest.confidence[(rest.rank == 1) & chosen[rest.molecule]]

    def ranked(model: Fitted, fold: Training) -> Shortlist:
        own = Shortlist.of(model, fold.search, top)
        if yardsticks is None:
            return own
        under_this_fit = Shortlist.of(model, yardsticks[0], 1).confidence
        return replace(own, confidence=on_one_scale(own.confidence, under_this_fit, yardsticks[1]))

    by_fold = training.out_of_fold(held_out, lambda train: fit_policy(policy, train), ranked)
    for molecules, part in zip(held_out, by_fold, strict=True):
        parts.append(part.within(training.search, molecules).within(search, answers.known))
    return Shortlist.joined(parts)
