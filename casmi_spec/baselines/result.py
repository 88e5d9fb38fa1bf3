"""What `baseline` reports."""

import numpy as np
import pyarrow as pa
from pydantic import Field

from casmi_spec.core.errors import log
from casmi_spec.core.results import Record, Result
from casmi_spec.data.identity import pairs
from casmi_spec.io.arrow import Coded


class SkippedSpectra(Record):
    """The spectra that were skipped for one reason."""

    reason: str
    count: int
    first: str


class SpectrumCounts(Record):
    """How many spectra of a file were used, and why the others were not."""

    n_used: int
    n_skipped: int
    skipped: list[SkippedSpectra]

    def warn(self) -> None:
        for each in self.skipped:
            spectra = "1 spectrum" if each.count == 1 else f"{each.count:,} spectra"
            log.warning(f"skipped {spectra} with {each.reason}, the first at {each.first}")


class IndexedLibrary(Record):
    """The library that was searched. Under the masks, the queries are no part of it."""

    spectra: SpectrumCounts
    n_structures: int = Field(description="Distinct SMILES.")
    was_cached: bool = Field(description="True if its index came from the cache.")


class ChannelSize(Record):
    """How much one channel lists."""

    n_molecules: int
    n_candidates: int


class BaselineRun(Record):
    """One candidates table."""

    n_molecules: int = Field(description="Molecules with at least one candidate.")
    channels: dict[str, ChannelSize]
    n_cut_off: int = Field(description="Molecules that reached the fragmenter's budget.")
    cut_off: dict[str, int] = Field(description="For each of them, the candidates that were not fragmented.")

    @classmethod
    def of(cls, table: pa.Table, cut_off: dict[str, int]) -> "BaselineRun":
        channel, molecule = Coded.of(table["channel"]).sorted(), Coded.of(table["molecule_id"])
        n_molecules = np.bincount(np.unique(pairs(channel.codes, molecule.codes)) >> 32).tolist()
        sizes = zip(channel.distinct(), n_molecules, np.bincount(channel.codes).tolist(), strict=True)
        channels = {name: ChannelSize(n_molecules=listed, n_candidates=rows) for name, listed, rows in sizes}
        return cls(
            n_molecules=len(molecule.values), channels=channels, n_cut_off=len(cut_off), cut_off=cut_off
        )


class Baseline(Result):
    """What `baseline` searched and found. Its table is `candidates`, or `class1` to `class3` and `truth`."""

    output: str | None
    paths: list[str] = Field(description="The files that were written.")
    n_molecules: int = Field(description="Molecules with at least one usable spectrum.")
    queries: SpectrumCounts
    n_without_adduct: int = Field(description="Query spectra that name no adduct.")
    library: IndexedLibrary | None
    ppm: float
    floor_mda: float
    budget: int
    mces: float | None
    runs: dict[str, BaselineRun] = Field(description="By the name of the run's table.")
