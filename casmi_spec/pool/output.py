"""A pool as a candidates table, and its size."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import Floats, Ints, stable_hashes
from casmi_spec.core.results import Record
from casmi_spec.data.declarations import Role
from casmi_spec.io.arrow import Coded, Column, each_text, from_numpy, from_texts, take
from casmi_spec.pool.windows import Windows


class PoolCounts(Record):
    """The number of candidates, in all and for one molecule."""

    total: int
    mean: float
    median: float
    largest: int
    n_empty: int

    @classmethod
    def of(cls, sizes: Ints) -> "PoolCounts":
        return cls(
            total=int(sizes.sum()),
            mean=float(sizes.mean()) if len(sizes) else 0.0,
            median=float(np.median(sizes)) if len(sizes) else 0.0,
            largest=int(sizes.max(initial=0)),
            n_empty=int((sizes == 0).sum()),
        )


def candidates_table(
    windows: Windows,
    molecule: Ints,
    smiles: Coded,
    mass: Floats,
    channel: str,
    role: Role,
    columns: Mapping[str, Column],
) -> pa.Table:
    """Every score is 0, and a molecule's rows are in the order of a hash, so neither says anything."""
    error = windows.precursors.error_ppm(molecule, mass)
    table = pa.table(
        {
            "molecule_id": take(from_texts(windows.ids), molecule),
            "channel": Coded.constant(channel, len(molecule)).column(),
            "smiles": smiles.column(),
            "score": from_numpy(np.zeros(len(molecule))),
            **columns,
            # The last digits of a mass depend on the order of the atoms, and so on where a spelling came from.
            "error_ppm": from_numpy(np.round(error, 2) + 0.0),
            "role": Coded.constant(role, len(molecule)).column(),
        }
    )
    used = smiles.sorted()
    return take(table, np.lexsort((stable_hashes(each_text(used.values))[used.codes], molecule)))
