"""Each feature's best candidates under one fit of a policy."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from casmi_spec.core.arrays import Bools, Floats, Ints
from casmi_spec.policy.engine import Fitted, run
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.lists import rounded
from casmi_spec.stages.search import Probabilities, Search

# The same evidence in another order differs in its last bits, and must still tie.
_DECIMALS = 9


@dataclass(frozen=True)
class Shortlist:
    """One value for each candidate that is shown, by molecule and then by rank. NaN stands for "no value"."""

    molecule: Ints
    candidate: Ints
    rank: Ints
    confidence: Floats
    """What top hits are compared by: the probability or, under a ranking that gives none, the score."""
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
        probability, confidence = np.full(len(score), np.nan), score
        if isinstance(lists.scores, Probabilities):
            probability = lists.scores.probability[lists.candidate]
            confidence = probability
        whole = cls(
            lists.molecule, lists.candidate, lists.slot, confidence.round(_DECIMALS), margin, probability
        )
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
