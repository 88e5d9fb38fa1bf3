"""Each feature's best candidates under a policy. No feature is ranked by a fit that saw its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import Fitted, fit_policy, run, unfitted
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.lists import rounded
from casmi_spec.stages.search import Probabilities, Search


@dataclass(frozen=True)
class Shortlist:
    """One value for each candidate that is shown, by molecule and then by rank. NaN stands for "no value"."""

    molecule: Ints
    candidate: Ints
    rank: Ints
    score: Floats
    """What the ranking gave it."""
    margin: Floats
    """Its score less that of the next candidate, whether that is shown or not."""
    probability: Floats

    @classmethod
    def of(cls, model: Fitted, search: Search, top: int) -> "Shortlist":
        lists = run(model, search).lists
        score = rounded(lists.scores)[lists.candidate]
        margin = np.full(len(score), np.nan)
        has_next = np.flatnonzero(lists.molecule[1:] == lists.molecule[:-1])
        margin[has_next] = score[has_next] - score[has_next + 1]
        probability = np.full(len(score), np.nan)
        if isinstance(lists.scores, Probabilities):
            probability = lists.scores.probability[lists.candidate]
        whole = cls(lists.molecule, lists.candidate, lists.slot, score, margin, probability)
        return whole.rows(lists.slot <= top)

    @classmethod
    def joined(cls, parts: Sequence["Shortlist"]) -> "Shortlist":
        whole = cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))
        return whole.rows(np.argsort(whole.molecule, kind="stable"))

    def rows(self, index: Ints | Bools) -> "Shortlist":
        return Shortlist(*(getattr(self, each.name)[index] for each in fields(self)))

    def within(self, search: Search, molecules: Bools) -> "Shortlist":
        """Made from `search.take(molecules)`, and now numbered as in the whole search."""
        candidates = np.flatnonzero(molecules[search.pool.molecule])
        return replace(
            self, molecule=np.flatnonzero(molecules)[self.molecule], candidate=candidates[self.candidate]
        )

    def put_first_by(self, channel: Channel, search: Search) -> Bools:
        """Alone or in a tie."""
        score = channel.dense(channel.score, search.pool.n_candidates, np.nan)[self.candidate]
        is_first: Bools = score == channel.top[self.molecule]
        return is_first

    def without_probabilities(self) -> "Shortlist":
        return replace(self, probability=np.full(len(self.rank), np.nan))

    @property
    def confidence(self) -> Floats:
        """What top hits are compared by: their probability or, under a ranking that gives none, their score."""
        return self.score if np.isnan(self.probability).any() else self.probability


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
    by_fold = training.out_of_fold(
        held_out,
        lambda others: fit_policy(policy, others),
        lambda model, own: Shortlist.of(model, own.search, top),
    )
    known = Shortlist.joined(
        [part.within(training.search, own) for own, part in zip(held_out, by_fold, strict=True)]
    ).within(search, answers.known)
    if answers.known.all():
        return known
    rest = Shortlist.of(fit_policy(policy, training.to_fit()), search.take(~answers.known), top)
    return Shortlist.joined([known, rest.within(search, ~answers.known)])
