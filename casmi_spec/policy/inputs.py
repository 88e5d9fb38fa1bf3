"""What a policy's inputs look like, so that a fitted model can tell data like its own from other data."""

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Floats, group_reduce, group_sum, ratio
from casmi_spec.core.results import Record
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.search import Search
from casmi_spec.stats.sample import Sample
from casmi_spec.stats.spread import Spread


class ChannelInputs(Record):
    """Each spread has one value for each molecule, and is null if no molecule had one."""

    depth: Spread | None = Field(description="The length of its list.")
    top_score: Spread | None = Field(description="With the sign that makes higher better.")
    bottom_score: Spread | None
    concordance: Spread | None = Field(description="Above 0 where it orders the candidates as the others do.")


class InputRecord(Record):
    pool_size: Spread | None
    agreement: Spread | None = Field(
        description="The largest share of the channels that put the same candidate first."
    )
    channels: dict[str, ChannelInputs]


def inputs_of(search: Search, sample: Sample | None = None) -> InputRecord:
    """With no `sample`, as for unknowns, each molecule is a draw of its own."""
    pool = search.pool
    molecules = Sample.of(np.arange(pool.n_molecules)) if sample is None else sample
    all_z = np.zeros(pool.n_candidates)
    for channel in search.channels:
        all_z[channel.candidate] += channel.z

    def described(channel: Channel) -> ChannelInputs:
        bottom = group_reduce(np.minimum, channel.molecule, channel.score, pool.n_molecules)
        return ChannelInputs(
            depth=Spread.of(channel.length * 1.0, molecules),
            top_score=Spread.of(channel.top, molecules) if channel.sign else None,
            bottom_score=Spread.of(bottom, molecules) if channel.sign else None,
            concordance=Spread.of(_concordance(channel, all_z[channel.candidate] - channel.z), molecules),
        )

    return InputRecord(
        pool_size=Spread.of(search.size * 1.0, molecules),
        agreement=Spread.of(Quantity(feature="agreement").numbers(search)[1], molecules),
        channels={channel.name: described(channel) for channel in search.channels},
    )


def _concordance(channel: Channel, others: Floats) -> Floats:
    """For each molecule, the cosine between the channel's z-scores and the sum of the other channels'."""
    others, size = others.round(9), len(channel.length)
    own, theirs, both = (
        group_sum(channel.molecule, product, size)
        for product in (channel.z**2, others**2, channel.z * others)
    )
    return ratio(both, np.sqrt(own * theirs), np.nan)
