"""The baseline channels: their quality and time on real spectra, and a library of the contest's size.

The comparison needs matchms 1.0, installed here or for the Python that CASMI_SPEC_MATCHMS_PYTHON names.
"""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

import casmi_spec

_METHYLENE = 14.01565
_PREFIXES = ("", "C", "CC", "O", "N", "F")


def _channel_figures(candidates, truth):
    channels = casmi_spec.evaluate("v1", candidates, truth).channels
    return ", ".join(f"{name} {channel.mrr:.3f}" for name, channel in channels.items() if name != "library")


def metfrags_lists(bench):
    casmi, folder = bench.data / "casmi499", bench.scratch / "without answers"
    lists, output = bench.scratch / "metfrag.parquet", bench.scratch / "rescored.parquet"
    pq.write_table(pq.read_table(casmi / "candidates.parquet", filters=[("channel", "=", "metfrag")]), lists)
    casmi_spec.holdout.masks(
        casmi / "truth.csv", bench.data / "massbank/train.parquet", folder, external_queries=True
    )
    command = "baseline", "--spectra", casmi / "spectra.mgf", "--library", folder / "train_class23.parquet"
    cache = bench.empty_cache()
    cold, indexed = (bench.cli(*command, "--candidates", lists, "-o", output, cache=cache) for _ in range(2))
    work = "`baseline` on MetFrag's 23,703 candidates"
    bench.record(f"{work}, library indexed", indexed, baseline=cold, against="indexing it too")
    print(f"MRR@25 on MetFrag's lists: {_channel_figures([lists, output], casmi / 'truth.csv')}")


def three_runs(bench):
    massbank, folder = bench.data / "massbank", bench.scratch / "runs"
    inputs = {"--spectra": "test.parquet", "--library": "train.parquet", "--structures": "structures.parquet"}
    options = [part for option, name in inputs.items() for part in (option, massbank / name)]
    timed = bench.cli(
        "baseline",
        *options,
        "--expand",
        "--three-classes",
        massbank / "truth.csv",
        "-o",
        folder,
        cache=bench.empty_cache(),
    )
    bench.record("`baseline --expand --three-classes` on massbank, cold", timed)
    for name, run in (("this run", folder), ("massbank's own run", massbank)):
        print(
            f"MRR@25 in class 2, in {name}: {_channel_figures(run / 'class2.parquet', massbank / 'truth.csv')}"
        )
    for name, runs, truth in (
        ("these runs", folder, folder),
        ("these runs, with massbank's own molecules in class 1", folder, massbank),
        ("massbank's own runs", massbank, massbank),
    ):
        masks = casmi_spec.Masks(*(runs / f"class{at}.parquet" for at in (1, 2, 3)))
        print(
            f"v4's forecast on {name}: {casmi_spec.evaluate('v4', masks, truth / 'truth.csv').forecast.value:.3f}"
        )


def another_laboratory(bench):
    folder, massbank = bench.data / "ms2decide89", bench.data / "massbank"
    runs = casmi_spec.baseline(
        folder / "spectra.mgf.gz",
        library=massbank / "train.parquet",
        structures=[massbank / "structures.parquet", folder / "truth.csv"],
        three_classes=folder / "truth.csv",
        external_queries=True,
        adduct="[M+H]+",
    )
    print(
        f"MRR@25 on ms2decide89, class 2: {_channel_figures(runs.to_arrow('class2'), folder / 'truth.csv')}"
    )


def without_adducts(bench):
    """Trying each adduct, against keeping only the candidates of the commonest."""
    massbank, casmi, other = (bench.data / name for name in ("massbank", "casmi499", "ms2decide89"))
    stripped = bench.scratch / "no adducts.mgf"
    stripped.write_text(re.sub(r"(?m)^ADDUCT=.*\n", "", (casmi / "spectra.mgf").read_text()))
    assumed = bench.scratch / "protons.mgf"
    text = stripped.read_text().replace("IONMODE=positive", "ADDUCT=[M+H]+")
    assumed.write_text(text.replace("IONMODE=negative", "ADDUCT=[M-H]-"))
    for folder, way, queries, adduct in (
        (casmi, "each adduct tried", stripped, None),
        (casmi, "protons only", assumed, None),
        (other, "each adduct tried", other / "spectra.mgf.gz", None),
        (other, "protons only", other / "spectra.mgf.gz", "[M+H]+"),
    ):
        truth = folder / "truth.csv"
        runs = casmi_spec.baseline(
            queries,
            library=massbank / "train.parquet",
            structures=[massbank / "structures.parquet", truth],
            three_classes=truth,
            external_queries=True,
            adduct=adduct,
        )
        scores = runs.to_arrow("class2").filter(pc.field("channel") != "library")
        print(f"v4's MRR@25 on {folder.name}, {way}: {casmi_spec.evaluate('v4', scores, truth).mrr:.3f}")


def against_matchms(bench):
    python = os.environ.get("CASMI_SPEC_MATCHMS_PYTHON") or (find_spec("matchms") and sys.executable)
    if not python:
        print("matchms is not installed, so the library search is not compared with it")
        return
    massbank, library = bench.data / "massbank", bench.scratch / "class1 library.parquet"
    queries, ours, theirs = (
        massbank / "test.parquet",
        bench.scratch / "entropy.parquet",
        bench.scratch / "cosine.parquet",
    )
    others = ~pc.field("spectrum_id").isin(pq.read_table(queries)["spectrum_id"])
    pq.write_table(pq.read_table(massbank / "train.parquet").filter(others), library)
    cache, script = bench.empty_cache(), Path(__file__).parent.parent / "matchms_search.py"
    truth = pa.csv.read_csv(massbank / "truth.csv").filter(pc.field("other_spectra") > 0)
    command = "baseline", "--spectra", queries, "--library", library, "-o", ours
    timed = {state: bench.cli(*command, cache=cache) for state in ("indexing included", "indexed")}
    print(f"top-1 of the library channel, on {len(truth)} molecules: {_top_1(ours, truth):.3f}")
    for method in ("CosineGreedy", "CosineFlash"):
        cosine = bench.process([python, script, method, queries, library, theirs], cache)
        print(f"top-1 of matchms's {method}: {_top_1(theirs, truth):.3f}")
        for state, own in timed.items():
            bench.record(
                f"library search, 5,957 x 61,383 spectra, {state}", own, baseline=cosine, against=method
            )


def _top_1(hits, truth):
    best = {}
    for row in pq.read_table(hits).sort_by([("score", "descending"), ("smiles", "ascending")]).to_pylist():
        best.setdefault(row["molecule_id"], row["smiles"])
    return casmi_spec.score({"molecule_id": list(best), "smiles": list(best.values())}, truth).mrr


def write_simulated_library(massbank, path, n_spectra):
    """Copies of the real spectra, each with its heavier half shifted, its heights shaken, and other structures."""
    real, rng = pq.read_table(massbank / "train.parquet"), np.random.default_rng(0)
    texts = pq.read_table(massbank / "structures.parquet")["smiles"].to_pylist()
    texts = [
        prefix + text for prefix in _PREFIXES for text in texts if not prefix or re.match(r"C[CNO]", text)
    ]
    compound = pc.dictionary_encode(
        pc.binary_join_element_wise(*(real[name].cast(pa.string()) for name in ("inchikey14", "adduct")), " ")
    ).combine_chunks()
    mzs, precursor = real["ms2_mzs"].combine_chunks(), real["precursor_mz"].to_numpy()
    mz, height = mzs.flatten().to_numpy(), pc.list_flatten(real["ms2_normalized_intensities"]).to_numpy()
    is_heavy = mz > precursor[pc.list_parent_indices(mzs).to_numpy()] / 2

    def copy(number):
        shift, first = number % 12 * _METHYLENE, number * len(compound.dictionary)
        peaks = mz + shift * is_heavy + rng.normal(0, 0.001, len(mz)), height * rng.lognormal(0, 0.3, len(mz))
        columns = {
            "normalized_smiles": [texts[(first + at) % len(texts)] for at in compound.indices.to_pylist()],
            "precursor_mz": precursor + shift,
            "adduct": real["adduct"],
            "ms2_mzs": pa.ListArray.from_arrays(mzs.offsets, peaks[0]),
            "ms2_normalized_intensities": pa.ListArray.from_arrays(mzs.offsets, peaks[1].astype(np.float32)),
        }
        return pa.table(columns).slice(0, n_spectra - number * len(real))

    with pq.ParquetWriter(path, copy(0).schema) as writer:
        for number in range(-(-n_spectra // len(real))):
            writer.write_table(copy(number))


def large_library(bench, n_spectra=2_500_000):
    massbank, library, queries = (
        bench.data / "massbank",
        bench.scratch / "large.parquet",
        bench.scratch / "queries.parquet",
    )
    write_simulated_library(massbank, library, n_spectra)
    # Each spectrum is a molecule of its own, which is the most work that 1,500 spectra can be.
    test = pq.read_table(massbank / "test.parquet").take(np.arange(1500) * 3)
    pq.write_table(
        test.drop_columns("molecule_id").append_column("molecule_id", test["spectrum_id"]), queries
    )
    command = (
        "baseline",
        "--spectra",
        queries,
        "--library",
        library,
        "--structures",
        massbank / "structures.parquet",
    )
    cache = bench.empty_cache()
    for state in ("indexing included", "indexed"):
        timed = bench.cli(*command, "-o", bench.scratch / "found.parquet", cache=cache)
        assert timed.result["library"]["spectra"]["n_used"] > 0.99 * n_spectra
        bench.record(f"`baseline`, 1,500 queries x {n_spectra:,} simulated spectra, {state}", timed)


def run(bench):
    for case in (
        metfrags_lists,
        three_runs,
        another_laboratory,
        without_adducts,
        against_matchms,
        large_library,
    ):
        case(bench)
