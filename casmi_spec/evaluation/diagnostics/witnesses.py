"""How many independent opinions do the channels really give?"""

from itertools import combinations

import numpy as np
from pydantic import Field

from casmi_spec.core.results import Record
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject, correlation

# Easy and hard molecules make any two engines' results agree; only near-copies also agree on the decoys.
_NEAR_COPY = 0.7


class ChannelPair(Record):
    channels: tuple[str, str]
    error_correlation: float | None = Field(description="Of their reciprocal ranks, over molecules.")
    score_correlation: float | None = Field(
        description="Of their z-scores, over the wrong candidates of both."
    )
    near_copy: bool


class Witnesses(Diagnostic):
    channels: list[str]
    pairs: list[ChannelPair] = Field(description="The most alike first.")
    mean_correlation: float
    effective_channels: float = Field(
        description="n / (1 + (n - 1) x the mean error correlation), at most n."
    )


def witnesses(subject: Subject) -> Witnesses:
    search = subject.training.search
    z = {each.name: each.dense(each.z, search.pool.n_candidates, np.nan) for each in search.channels}
    pairs = []
    for first, second in combinations(z, 2):
        shared = ~np.isnan(z[first] + z[second]) & ~subject.training.hit
        errors = correlation(subject.alone[first].expected, subject.alone[second].expected)
        scores = correlation(z[first][shared], z[second][shared])
        near_copy = min(errors or 0, scores or 0) >= _NEAR_COPY
        pairs.append(
            ChannelPair(
                channels=(first, second),
                error_correlation=errors,
                score_correlation=scores,
                near_copy=near_copy,
            )
        )
    mean = float(
        np.mean([pair.error_correlation for pair in pairs if pair.error_correlation is not None] or [0])
    )
    effective = len(z) / (1 + (len(z) - 1) * max(mean, 0))
    copies = "".join(
        f" {pair.channels[0]} and {pair.channels[1]} are near-copies." for pair in pairs if pair.near_copy
    )
    return Witnesses(
        channels=list(z),
        pairs=sorted(pairs, key=lambda pair: -(pair.error_correlation or 0)),
        mean_correlation=mean,
        effective_channels=effective,
        concern=bool(copies),
        verdict=f"The {len(z)} channels are worth {effective:.1f} independent ones.{copies}",
    )
