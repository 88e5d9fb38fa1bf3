"""Every study under v4, warm: on 400 molecules of massbank, on ten times as many, and on lists ten times as deep.

The larger inputs are SIMULATED from the real one. More molecules are copies with noise added to their scores, and
deeper lists are padded with other real structures, which score below the engine's own candidates.
"""

from functools import partial

import numpy as np
import pandas as pd

import casmi_spec

MOLECULES, TIMES = 400, 10
GRID = "ranking.terms.strength_spread=0.05,0.15,0.5"


def _copies(table):
    return pd.concat(table.assign(molecule_id=table["molecule_id"] + f"-{copy}") for copy in range(TIMES))


def _more_molecules(rows):
    copies = _copies(rows)
    return copies.assign(score=copies["score"] * np.random.default_rng(0).uniform(0.8, 1, len(copies)))


def _deeper(rows, structures):
    """A candidate brings the same padding to each list that has it, so channels overlap as much as before."""
    worst = rows.groupby(["molecule_id", "channel"])["score"].transform("min")
    first = pd.util.hash_pandas_object(rows[["molecule_id", "smiles"]], index=False).to_numpy() >> 1
    rng = np.random.default_rng(0)
    padding = (
        rows.assign(smiles=structures[(first + step) % len(structures)], score=worst * rng.random(len(rows)))
        for step in range(1, TIMES)
    )
    return pd.concat([rows, *padding])


def write_sizes(source, scratch):
    """A folder for each size, with the truth, the molecules and the three runs under masks."""
    truth = pd.read_csv(source / "truth.csv").head(MOLECULES)
    molecules = pd.read_csv(source / "molecules.csv").merge(truth["molecule_id"])
    runs = [pd.read_parquet(source / f"class{n}.parquet").merge(truth["molecule_id"]) for n in (1, 2, 3)]
    # The databases of run 3 have no answer, so padding from them cannot undo the masks.
    structures = np.setdiff1d(runs[2]["smiles"][runs[2]["channel"] == "fragments"].unique(), truth["smiles"])
    sizes = {
        f"{MOLECULES} molecules": (truth, molecules, runs),
        "ten times the molecules": (_copies(truth), _copies(molecules), map(_more_molecules, runs)),
        "ten times the depth": (truth, molecules, (_deeper(rows, structures) for rows in runs)),
    }
    for size, (answers, described, own_runs) in sizes.items():
        (folder := scratch / size.replace(" ", "-")).mkdir()
        answers.to_csv(folder / "truth.csv", index=False)
        described.to_csv(folder / "molecules.csv", index=False)
        for number, rows in enumerate(own_runs, 1):
            rows.to_parquet(folder / f"class{number}.parquet", index=False)
        yield size, folder


def commands(folder):
    runs, truth = [folder / f"class{n}.parquet" for n in (1, 2, 3)], ("--truth", folder / "truth.csv")
    candidates, model = ("--candidates", runs[1]), folder / "model.json"
    data = *candidates, *truth, "--molecules", folder / "molecules.csv"
    submissions = "--submission", folder / "tested.csv", "--submission", folder / "applied.csv"
    return {
        "evaluate": ("evaluate", *data, "--submission", folder / "tested.csv"),
        "evaluate --masks": ("evaluate", "--masks", *runs, *truth),
        "fit": ("fit", *data, "-o", model),
        "apply": ("apply", "--model", model, *candidates, "-o", folder / "applied.csv"),
        "compare --policy": ("compare", "--policy", "v3", "--policy", "v4", *data),
        "compare --channels": ("compare", "--channels", *data),
        "compare --submission": ("compare", *submissions, *truth),
        "explain": ("explain", pd.read_csv(truth[1])["molecule_id"][0], *data),
        "diagnose": ("diagnose", *data),
        "policy tune": ("policy", "tune", "--set", GRID, *data),
    }


def _warm_up(folder):
    """Asking for the pool puts the chemistry of every structure in the cache."""
    runs = casmi_spec.Masks(*(folder / f"class{n}.parquet" for n in (1, 2, 3)))
    return casmi_spec.load_dataset(runs, folder / "truth.csv").pool


def run(bench):
    cache, usual = bench.empty_cache(), {}
    for size, folder in write_sizes(bench.data / "massbank", bench.scratch):
        calls, paths = commands(folder), [folder / name for name in ("class2.parquet", "truth.csv")]
        bench.call(partial(_warm_up, folder), cache=cache)
        if not usual:
            # Only the mock witness needs descriptors, so they are not in the cache yet.
            bench.cli(*calls["diagnose"], cache=cache)
        timings = {f"`{work}`": bench.cli(*call, cache=cache) for work, call in calls.items()}
        timings["`evaluate`, API"] = api = bench.call(partial(casmi_spec.evaluate, "v4", *paths), cache=cache)
        assert api.result.mrr == timings["`evaluate`"].result["mrr"]
        usual = usual or timings
        for work, timed in timings.items():
            baseline = None if timings is usual else usual[work]
            bench.record(f"{work}, {size}", timed, baseline=baseline, against=f"{MOLECULES} molecules")
