"""One plug-in of each kind, written against the public names alone."""

from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec import plugins


class TrustedVotes(plugins.Ranker):
    """Each channel votes for its first few candidates, with its own recall as the weight."""

    kind: Literal["trusted_votes"] = "trusted_votes"
    first: int = Field(3, ge=1, description="How many candidates get a channel's vote.")
    learned: dict[str, float] | None = plugins.learned_field()

    def fits(self):
        return True

    def learn(self, training):
        recall = {
            each.name: training.sample.mean(training.alone(each).recall) for each in training.search.channels
        }
        return self.having(learned=recall)

    def evidence(self, channel, search):
        votes = (channel.rank <= self.first) * plugins.fitted(self.learned)[channel.name]
        return channel.dense(votes, search.pool.n_candidates)


class DropWeak(plugins.Action, plugins.Targeted):
    """Drops the rows that score below the mean of their list."""

    kind: Literal["drop_weak"] = "drop_weak"

    def apply(self, search, holds):
        spared = ~holds.candidates(search)
        kept = (
            each.rows((each.z >= 0) | spared[each.candidate]) if self.covers(each) else each
            for each in search.channels
        )
        return plugins.rows_removed(search, search.with_channels(kept))


class HoldBack(plugins.SlotRule, plugins.Targeted):
    """Makes a role's candidates wait for slot 4."""

    kind: Literal["hold_back"] = "hold_back"

    def edit(self, lists, holds):
        wait = 4 * (self.candidates(lists.search) & holds)[lists.candidate]
        return lists.arranged(np.column_stack([wait, np.zeros_like(wait)]))


ACME = plugins.Format(
    "Acme's table of hits",
    other_files=("*.csv",),
    marks=("AcmeFit",),
    ids=("Query",),
    columns={"smiles": ("Structure",), "score": ("AcmeFit",)},
    role="database",
)
TOP3 = plugins.MetricProfile(
    name="top3",
    cutoff=3,
    longer_lists_rejected=False,
    hit_at=(1, 3),
    canonical_tautomer=True,
    rdkit="2026.03.3",
)
