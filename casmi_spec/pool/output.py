"""A pool as a candidates table, and its size."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import Floats, Ints, stable_hashes
from casmi_spec.core.results import Record
from casmi_spec.io.arrow import Coded, Column, each_text, from_numpy, from_texts, take
from casmi_spec.pool.windows import Windows


class PoolCounts(Record):
    """Candidates a molecule."""

    total: int
    mean: float
    median: float
    largest: int
    n_empty: int

    @classmethod
    def of(cls, sizes: Ints) -> "PoolCounts":
        return cls(
            total=int(sizes.sum()),
            mean=float(sizes.mean()),
            median=float(np.median(sizes)),
            largest=int(sizes.max()),
            n_empty=int((sizes == 0).sum()),
        )


def candidates_table(
    windows: Windows, molecule: Ints, smiles: Coded, mass: Floats, channel: str, columns: Mapping[str, Column]
) -> pa.Table:
    """Every score is 0, and a molecule's rows are in the order of a hash, so neither says anything."""
    error = windows.precursors.error(molecule, mass) / windows.precursors.mz[molecule] * 1e6
    table = pa.table(
        {
            "molecule_id": take(from_texts(windows.ids), molecule),
            "channel": Coded.constant(channel, len(molecule)).column(),
            "smiles": smiles.column(),
            "score": from_numpy(np.zeros(len(molecule))),
            **columns,
            # The last digits of a mass depend on the order of the atoms, and so on where a spelling came from.
            "error_ppm": from_numpy(np.round(error, 2) + 0.0),
        }
    )
    used = smiles.sorted()
    return take(table, np.lexsort((stable_hashes(each_text(used.values))[used.codes], molecule)))
