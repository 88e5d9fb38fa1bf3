"""`pool build`: each molecule's structures within a mass window, as a candidates table."""

import numpy as np
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.core.results import Result
from casmi_spec.data.molecules import read_molecules
from casmi_spec.data.stamp import stamped
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.source import Source
from casmi_spec.io.write import require_writable, write_table
from casmi_spec.pool.answers import read_mask, without
from casmi_spec.pool.output import PoolCounts, candidates_table
from casmi_spec.pool.sources import StructureSources, open_tables, paths_of, source_names
from casmi_spec.pool.structures import Matched, Structures
from casmi_spec.pool.windows import WITHOUT_WINDOW, Ids, Windows


class BuiltPool(Result):
    """The pools that `build` found. Its table is `candidates`."""

    output: str | None
    ppm: float
    floor_mda: float
    n_molecules: int
    without_window: dict[str, str] = Field(description=WITHOUT_WINDOW)
    size: PoolCounts
    sources: dict[str, int] = Field(description="The candidates that each source holds.")
    n_masked: int = Field(description="Distinct SMILES in a window that the mask removed.")


def build(
    structures: StructureSources,
    molecules: Source,
    output: PathLike | None = None,
    *,
    ids: Ids | None = None,
    mask: Source | None = None,
    ppm: float = defaults.MASS_PPM,
    floor_mda: float = defaults.MASS_FLOOR_MDA,
    channel: str = "pool",
    metric: MetricSource = DEFAULT_METRIC,
) -> BuiltPool:
    """List the structures within each molecule's mass window, as a candidates table.

    Each structure has one row, with the sources that hold it and a score of 0.

    Args:
        structures: Tables with a column `smiles`, or indexes of them: one, several, or a mapping from name to table.
        molecules: A table with `molecule_id`, `precursor_mz` and `adduct`. A molecule may have several rows.
        output: Where to write the candidates. Without a path, take them from the result with `to_frame`.
        ids: Only these molecules, as a table or a list. An empty one gives no candidates.
        mask: Structures to hide, together with their tautomers, salts, hydrates and charge forms.
        ppm: The half-width of the mass window, in parts per million of the precursor.
        floor_mda: The least half-width of the window, in mDa.
        channel: The name of the channel in the table.
        metric: The metric profile whose key decides which structures are the same.
    """
    profile = profile_named(metric)
    signature = sign(profile)
    if not channel.strip():
        raise InputError("the channel's name is empty; give one, such as 'pool'")
    require_writable(output)
    tables = open_tables(structures, profile)
    refuse_overwrite([output], [*paths_of(tables), molecules, ids, mask])
    windows, masked = Windows.of(read_molecules(molecules), ids, ppm, floor_mda), read_mask(mask)
    found, n_masked = without(Structures.within(tables, windows.ranges(), profile), masked, profile)
    matched = Matched.of(found, *windows.matches(found.mass), profile)

    held = {name: matched.having(matched.from_source(name)) for name in sorted(source_names(tables))}
    label = Coded.constant("", len(matched.speaker))
    for name, holds in held.items():
        texts = label.distinct()
        longer = [f"{text}+{name}" if text else name for text in texts]
        label = Coded(from_texts(texts + longer), label.codes + holds * len(texts)).sorted()
    chosen = matched.speakers
    columns = {"source": label.column()} | ({"key": chosen.key.column()} if chosen.key else {})
    table = candidates_table(windows, matched.owner, chosen.smiles, chosen.mass, channel, "database", columns)
    if chosen.key:
        table = stamped(table, signature)
    if output is not None:
        write_table(table, output)
    return BuiltPool(
        signature=signature,
        output=None if output is None else str(output),
        ppm=ppm,
        floor_mda=floor_mda,
        n_molecules=len(windows.ids),
        size=PoolCounts.of(np.bincount(matched.owner, minlength=len(windows.ids))),
        sources={name: int(holds.sum()) for name, holds in held.items()},
        without_window=windows.precursors.unusable,
        n_masked=n_masked,
    ).carrying(candidates=table)
