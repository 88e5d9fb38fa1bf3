"""matchms's cosine search, as a baseline: `python matchms_search.py QUERIES LIBRARY OUTPUT`, all in Parquet.

It needs matchms and pyarrow, and nothing of casmi-spec. Only pairs with the same precursor and ion mode are
scored, which is the quickest way that matchms offers.
"""

import json
import sys
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from matchms import Spectrum, set_matchms_logger_level
from matchms.filtering import normalize_intensities, select_by_mz, select_by_relative_intensity
from matchms.similarity import CosineGreedy, PrecursorMzMatch


def cleaned(rows):
    for row in rows:
        mz, intensity = np.array(row["ms2_mzs"]), np.array(row["ms2_normalized_intensities"])
        order, metadata = np.argsort(mz), {"precursor_mz": row["precursor_mz"]}
        spectrum = Spectrum(mz[order], intensity[order], metadata, metadata_harmonization=False)
        spectrum = select_by_mz(spectrum, 0, row["precursor_mz"] - 1.6)
        spectrum = select_by_relative_intensity(normalize_intensities(spectrum), 0.01)
        if spectrum is not None and len(spectrum.peaks):
            yield row, spectrum


def main(queries_file, library_file, output):
    set_matchms_logger_level("ERROR")
    queries, library = (
        list(cleaned(pq.read_table(file).to_pylist())) for file in (queries_file, library_file)
    )
    started, hits = time.process_time(), []
    for mode in ("positive", "negative"):
        ours, theirs = (
            [each for each in side if each[0]["ionization_mode"] == mode] for side in (queries, library)
        )
        spectra = [[spectrum for _, spectrum in side] for side in (theirs, ours)]
        pairs = PrecursorMzMatch(0.01).matrix(*spectra, array_type="sparse")
        scores = CosineGreedy(0.02).sparse_array(*spectra, pairs.row, pairs.col)["score"]
        hits += [
            {
                "molecule_id": ours[query][0]["molecule_id"],
                "smiles": theirs[entry][0]["normalized_smiles"],
                "score": score,
            }
            for entry, query, score in zip(pairs.row, pairs.col, scores.tolist(), strict=True)
            if score > 0
        ]
    pq.write_table(pa.Table.from_pylist(hits), output)
    print(json.dumps({"search_seconds": time.process_time() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
