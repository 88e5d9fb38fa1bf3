"""The cosine search of matchms 1.0, as a baseline: `python matchms_search.py METHOD QUERIES LIBRARY OUTPUT`.

METHOD is `CosineGreedy`, or the indexed `CosineFlash`, and the files are Parquet. Both methods score only pairs
with the same ion mode and precursor. This needs matchms and pyarrow, and nothing of casmi-spec.
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from matchms import Spectrum, set_matchms_logger_level, similarity

PRECURSOR_TOLERANCE, PEAK_TOLERANCE = 0.01, 0.02
QUERIES_AT_ONCE = 500


def read(file, mode):
    rows = pq.read_table(file, filters=[("ionization_mode", "=", mode)]).sort_by("precursor_mz").to_pylist()
    for row in rows:
        mz, intensity = np.array(row["ms2_mzs"]), np.array(row["ms2_normalized_intensities"])
        order, metadata = np.argsort(mz), {"precursor_mz": row["precursor_mz"]}
        row["spectrum"] = Spectrum(mz[order], intensity[order], metadata, metadata_harmonization=False)
    return rows


def greedy(queries, library):
    cosine, precursors = (
        similarity.CosineGreedy(PEAK_TOLERANCE),
        np.array([row["precursor_mz"] for row in library]),
    )
    for query in queries:
        ends = np.searchsorted(precursors, query["precursor_mz"] + np.array([-1, 1]) * PRECURSOR_TOLERANCE)
        for entry in library[slice(*ends)]:
            yield query, entry, float(cosine.pair(entry["spectrum"], query["spectrum"])["score"])


def flash(queries, library):
    cosine = similarity.CosineFlash(
        tolerance=PEAK_TOLERANCE, identity_precursor_tolerance=PRECURSOR_TOLERANCE
    )
    index = cosine.build_index([row["spectrum"] for row in library])
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        part = queries[start : start + QUERIES_AT_ONCE]
        found = cosine.search(
            [row["spectrum"] for row in part], index, score_fields=["score"], progress_bar=False
        )
        scores = found.to_array()
        for query, entry in zip(*scores.nonzero(), strict=True):
            yield part[query], library[entry], float(scores[query, entry])


def main(method, queries, library, output):
    set_matchms_logger_level("ERROR")
    search = {"CosineGreedy": greedy, "CosineFlash": flash}[method]
    hits = [
        {"molecule_id": query["molecule_id"], "smiles": entry["normalized_smiles"], "score": score}
        for mode in ("positive", "negative")
        for query, entry, score in search(read(queries, mode), read(library, mode))
        if score > 0
    ]
    pq.write_table(pa.Table.from_pylist(hits), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
