"""`import` of casmi499's real folders, and of SIMULATED files of each format at two sizes."""

import json
import tarfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import Timed
from benchmarks.simulated import LISTED, Study, texts
from casmi_spec.importers.convert import import_candidates
from casmi_spec.io.write import write_table

_FEATURES = (500, 5_000)
_FOLDERS = {
    "sirius": ("sirius", "sirius_1", None),
    "msfinder": ("msfinder", "msfinder_1", None),
    "deepmass": ("deepmass", "deepmass_1", None),
    "deepmass_public": ("deepmass", "deepmass_2", None),
    "metfrag": ("metfrag", "metfrag_1", ("query_{}", "challenge_{}")),
    "cfmid": ("cfmid", "cfmid_1", ("results{}", "challenge_{}")),
}
# What each format that is one table calls the id, the structure and the score.
_ONE_TABLE = {
    "ms2query": ("feature_id", "smiles", "ms2query_model_prediction"),
    "mzmine": ("id", "spectral_db_matches:smiles", "spectral_db_matches:similarity_score"),
    "msdial": ("Alignment ID", "SMILES", "Weighted dot product"),
    "isdb": ("feature_id", "smiles", "msms_score"),
    "mist": ("name", "smi", "dist"),
    "tima": ("feature_id", "candidate_structure_smiles_no_stereo", "score_final"),
    "table": ("molecule_id", "smiles", "score"),
}
# For each format that has a file for each feature: the file's name, its header and a line.
_ONE_FILE_EACH = {
    "sirius": ("{0}_f{0}_/structure_candidates.tsv", "smiles\tCSI:FingerIDScore\n", "{}\t{}\n"),
    "metfrag": ("f{}.csv", "SMILES,Score\n", "{},{}\n"),
    "deepmass": ("f{}.csv", "CanonicalSMILES,Consensus Score\n", "{},{}\n"),
    "msfinder": ("Structure result-f{}-1.txt", "File path: a\nSMILES\tScore\n", "{}\t{}\n"),
    "cfmid": ("f{}.txt", "", "1 {1} 0 {0}\n"),
    "casmi": ("me-2-f{}.txt", "", "{}\t{}\n"),
}


def run(bench):
    _real_folders(bench)
    cache, output = bench.empty_cache(), bench.scratch / "out.csv"
    for features in _FEATURES:
        study, folder = Study(bench.data, features), bench.scratch / str(features)
        folder.mkdir()
        for format, path in (*_single_files(study, folder), *_folders(study, folder)):
            files = f"{features:,} files" if path.is_dir() else "one file"
            work = f"`import {format}`, {features * LISTED:,} rows in {files}"
            command = bench.cli("import", format, path, "-o", output, cache=cache)
            assert command.result["n_written"] == features * LISTED
            bench.record(work, command)
            if format == "sirius":
                call = f"casmi_spec.import_candidates({format!r}, {str(path)!r}, {str(output)!r})"
                bench.record(f"{work}, API", bench.api(call, cache=cache))


def _single_files(study, folder):
    plain = pa.table(study.candidates())
    # MS-DIAL's score of -1 would mean "no spectrum".
    plain = plain.set_column(2, "score", pa.array(np.abs(plain["score"].to_numpy())))
    tables = {"sirius": study.sirius(), "gnps": study.gnps()}
    for format, table in (
        tables | {name: plain.rename_columns(own) for name, own in _ONE_TABLE.items()}
    ).items():
        write_table(table, path := folder / f"{format}.tsv")
        yield format, path
    ids, smiles, score = (column.combine_chunks() for column in plain.columns)
    pools = {
        str(number): own.tolist() for number, own in enumerate(np.reshape(smiles.to_pylist(), (-1, LISTED)))
    }
    lines = {
        "mztab": [
            "SEH\tevidence_input_id\tsmiles\tid_confidence_measure[1]\trank",
            *texts("SME\t", ids, "\t", smiles, "\t", score, "\t1").to_pylist(),
        ],
        "trec": texts(ids, " Q0 ", smiles, " 1 ", score, " run").to_pylist(),
        "massspecgym": [json.dumps(pools)],
    }
    for format, own in lines.items():
        (path := folder / f"{format}.txt").write_text("\n".join(own))
        yield format, path


def _folders(study, folder):
    rows = study.candidates()
    listed = list(zip(rows["smiles"].to_pylist(), rows["score"].tolist(), strict=True))
    for format, (name, header, line) in _ONE_FILE_EACH.items():
        for feature, start in enumerate(range(0, len(listed), LISTED)):
            path = folder / format / name.format(feature)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(header + "".join(line.format(*row) for row in listed[start : start + LISTED]))
        yield format, folder / format


def _real_folders(bench):
    n_rows = pq.read_metadata(bench.data / "casmi499" / "candidates.parquet").num_rows
    native, molecules = bench.scratch / "native", bench.data / "casmi499" / "molecules.csv"
    with tarfile.open(bench.data / "casmi499" / "native_outputs.tar.gz") as archive:
        archive.extractall(native, filter="data")
    jobs = [
        (format, native / folder, bench.scratch / f"{channel}.csv", pattern)
        for channel, (format, folder, pattern) in _FOLDERS.items()
    ]
    api = bench.call(
        lambda: sum(
            import_candidates(*job, id_pattern=pattern, molecules=molecules).n_written
            for *job, pattern in jobs
        ),
        repeat=3,
    )
    assert api.result == n_rows
    bench.record("import casmi499's six folders, in one Python process", api)

    cache, runs = bench.empty_cache(), []
    for format, folder, output, pattern in jobs:
        mapping = ["--id-pattern", *pattern] if pattern else []
        runs.append(
            bench.cli("import", format, folder, "-o", output, "--molecules", molecules, *mapping, cache=cache)
        )
    assert sum(each.result["n_written"] for each in runs) == n_rows
    total = Timed(sum(each.seconds for each in runs), None, max(each.peak_mb for each in runs))
    bench.record("the same, as six commands", total)
