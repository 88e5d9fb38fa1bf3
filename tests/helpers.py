"""Small builders that tests share."""

from pathlib import Path

import numpy as np
import pyarrow as pa

import casmi_spec
from casmi_spec.chem.release import sign
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data import stamp

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "fixtures" / "example"


def table(header, *rows):
    return pa.table({name: [row[index] for row in rows] for index, name in enumerate(header.split(","))})


def keyed(data):
    """Stamps any text as its own key, so that a test needs no chemistry and can call a structure "a".

    The stamp vouches for these rows in this order, so call it again on a table that was filtered, shuffled or joined.
    """
    unkeyed = data.drop_columns("key") if "key" in data.column_names else data
    return stamp.stamped(unkeyed.append_column("key", data["smiles"]), sign(CASMI26))


def candidates(*rows):
    """From (molecule_id, channel, name, score)."""
    return keyed(table("molecule_id,channel,smiles,score", *rows))


def ranked(channel, names, molecule="m", top=1.0):
    """Rows for `candidates` that list the space-separated names best first."""
    return [(molecule, channel, name, top - index / 1000) for index, name in enumerate(names.split())]


def policy(**fields):
    return casmi_spec.load_policy({"schema_version": 1, "name": "test", "ranking": {"kind": "rrf"}, **fields})


def simulated(n_molecules, skills, *, pool_size=12, coverage=1.0, seed=0, columns=None):
    """SIMULATED (candidates, truth): a channel's score is unit noise, plus its skill for the truth.

    A skill is one number or one a molecule; so is `pool_size`. `columns` are added to the truth.
    """
    rng = np.random.default_rng(seed)
    sizes = np.broadcast_to(pool_size, n_molecules)
    molecule = np.repeat(np.arange(n_molecules), sizes)
    place = np.concatenate([np.arange(size) for size in sizes])
    answer = np.where(rng.random(n_molecules) < coverage, rng.integers(sizes), -1)
    ids = np.array([f"m{index:05d}" for index in range(n_molecules)], dtype=object)
    names = [f"s{index}_{at}" for index, at in zip(molecule.tolist(), place.tolist(), strict=True)]
    parts = [
        pa.table(
            {
                "molecule_id": ids[molecule],
                "channel": [channel] * len(names),
                "smiles": names,
                "score": rng.normal(size=len(names))
                + np.broadcast_to(skill, n_molecules)[molecule] * (place == answer[molecule]),
            }
        )
        for channel, skill in skills.items()
    ]
    answers = [f"s{index}_{at}" for index, at in enumerate(answer.tolist())]
    return keyed(pa.concat_tables(parts)), keyed(
        pa.table({"molecule_id": ids, "smiles": answers, **(columns or {})})
    )
