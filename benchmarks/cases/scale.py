"""`evaluate` on 1 and 10 million SIMULATED keyed rows: 125 candidates x 4 channels a molecule."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.chem.release import sign
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.stamp import stamped, stamped_pieces
from casmi_spec.io.write import write_pieces

CHANNELS = {"library": 1.0, "first": 2.0, "second": 1.5, "analog": 1.0}
POOL, LISTED, MOLECULES_A_PIECE = 200, 125, 1000


def _structures(numbers):
    """Text as long as a typical SMILES and key. With a stamped key, nothing needs to parse it."""
    digits = pc.utf8_lpad(pa.array(numbers * 7919 % 10**9).cast(pa.string()), 14, "0")
    return {
        "smiles": pc.binary_join_element_wise("COc1ccc(cc1)C(=O)OC1CCC(CC1)OC(C", digits, ""),
        "key": digits,
    }


def _ids(numbers):
    return pc.binary_join_element_wise("m", pa.array(numbers).cast(pa.string()), "")


def _write(folder, n_rows):
    n_molecules = n_rows // LISTED // len(CHANNELS)

    def pieces():
        rng = np.random.default_rng(0)
        for start in range(0, n_molecules, MOLECULES_A_PIECE):
            molecule = np.repeat(np.arange(start, start + MOLECULES_A_PIECE), LISTED)
            for channel, skill in CHANNELS.items():
                place = rng.random((MOLECULES_A_PIECE, POOL)).argsort()[:, :LISTED].ravel()
                score = rng.normal(size=len(place)) + skill * (place == 0)
                if channel == "library":
                    score = 1 / (1 + np.exp(2 - score))
                columns = {"molecule_id": _ids(molecule), "channel": [channel] * len(place), "score": score}
                yield pa.table(columns | _structures(molecule * POOL + place))

    answers = pa.table(
        {"molecule_id": _ids(np.arange(n_molecules))} | _structures(np.arange(n_molecules) * POOL)
    )
    write_pieces(stamped_pieces(pieces, sign(CASMI26)), folder / "candidates.parquet")
    write_pieces([stamped(answers, sign(CASMI26))], folder / "truth.parquet")
    return folder / "candidates.parquet", folder / "truth.parquet"


def run(bench):
    def evaluated(n_rows):
        candidates, truth = _write(bench.scratch, n_rows)
        timed = bench.cli("evaluate", "--candidates", candidates, "--truth", truth, cache=bench.empty_cache())
        assert timed.result["data"]["n_rows"] == n_rows
        assert abs(timed.result["c"] - (1 - (1 - LISTED / POOL) ** len(CHANNELS))) < 0.01
        return timed

    small = evaluated(10**6)
    bench.record("`evaluate` v4, 1 million keyed rows", small)
    bench.record(
        "`evaluate` v4, 10 million keyed rows",
        evaluated(10**7),
        baseline=small,
        against="1 million",
    )
