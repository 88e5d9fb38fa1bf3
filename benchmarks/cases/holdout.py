"""`holdout`: leak checks against a real database, and a split of a table as large as the contest's."""

import csv
import gzip
import random
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import casmi_spec
from casmi_spec.holdout import leaks

THRESHOLD = 10
ROWS, STRUCTURES = 2_500_000, 275_000


def run(bench):
    with (bench.data / "casmi499" / "truth.csv").open() as file:
        answers = sorted({row["smiles"] for row in csv.DictReader(file)})
    with gzip.open(bench.data / "natural_products.csv.gz", "rt") as file:
        natural = file.read().split()[1:]
    answers = random.Random(0).sample(answers, 250)
    cache = bench.empty_cache()
    against_every_pair(bench, answers[:20], random.Random(0).sample(natural, 60))
    against_the_database(bench, answers, cache)
    every_neighbour(bench)
    at_the_contests_size(bench, random.Random(0).sample(natural, 20_000), bench.empty_cache())


def against_every_pair(bench, holdout, train):
    from myopic_mces import MCES

    def near(*pair):
        _, distance, *_ = MCES(
            *pair, THRESHOLD, solver="HiGHS", solver_options={"msg": False}, always_stronger_bound=False
        )
        return round(distance, 3) < THRESHOLD

    def pruned():
        with casmi_spec.settings(jobs=1):
            return {leak.smiles for leak in leaks({"smiles": holdout}, {"smiles": train}, THRESHOLD).leaks}

    # Neither side is charged for its imports, or for compiling once after an installation.
    bench.call(lambda: (near("CCO", "CCN"), leaks({"smiles": ["CCO"]}, {"smiles": ["CCN"]}, THRESHOLD)))
    baseline = bench.call(lambda: {one for one, other in product(holdout, train) if near(one, other)})
    ours = bench.call(pruned)
    assert ours.result == baseline.result
    assert 0 < len(ours.result) < len(holdout)
    work = f"`leaks(mces=10)`, {len(holdout)} x {len(train)}, one core, cold"
    bench.record(work, ours, baseline=baseline, against="myopic-mces on every pair")


def against_the_database(bench, answers, cache):
    holdout, train = bench.scratch / "holdout.csv", bench.data / "natural_products.csv.gz"
    holdout.write_text("\n".join(["smiles", *answers]))
    call = "holdout", "leaks", "--holdout", holdout, "--train", train
    twins = bench.cli(*call, cache=bench.empty_cache())
    size = f"{twins.result['n_molecules']} x {twins.result['n_train_structures']:,}"
    bench.record(f"`holdout leaks`, {size}, cold: {twins.result['n_twins']} twins", twins)
    cold = bench.cli(*call, "--mces", THRESHOLD, cache=cache)
    assert cold.result["n_twins"] == twins.result["n_twins"]
    found = f"{cold.result['n_leaking']} leak, {cold.result['effort']['solver']} pairs reach the solver"
    bench.record(f"`holdout leaks --mces 10`, {size}, cold: {found}", cold)
    expression = f"casmi_spec.holdout.leaks({str(holdout)!r}, {str(train)!r}, {THRESHOLD})"
    warm = bench.api(expression, cache=cache)
    assert warm.result == cold.result
    bench.record(f"`leaks(mces=10)`, {size}, warm", warm, baseline=cold, against="cold")


def every_neighbour(bench):
    folder, holdout = bench.data / "massbank", bench.scratch / "held.csv"
    header, *rows = (folder / "truth.csv").read_text().splitlines()
    holdout.write_text("\n".join([header, *random.Random(0).sample(rows, 250)]))
    tables = (
        "--holdout",
        holdout,
        "--train",
        folder / "train.parquet",
        "--pool",
        folder / "structures.parquet",
    )
    options = "--mces", THRESHOLD, "--external-queries", "-o", bench.scratch / "hardened"
    cold = bench.cli("holdout", "masks", *tables, *options, cache=bench.empty_cache())
    hidden = cold.result["tables"][-1]["hidden_neighbours"]
    bench.record(
        f"`holdout masks --mces 10`, 250 molecules against `massbank`, cold: {hidden:,} neighbours", cold
    )


def simulated_train(natural):
    """SIMULATED metadata in the contest's columns, on some natural products and on made-up amides."""
    ends = [
        "C",
        "CC",
        "CO",
        "N#C",
        "F",
        "Cl",
        "Br",
        "CS",
        "FC(F)(F)",
        "CC(C)",
        "CN(C)",
        "CS(=O)(=O)",
        "CCO",
        "I",
    ]
    rings = ["c1ccc(cc1)", "c1cccc(c1)", "c1ccc(nc1)", "c1ccc(s1)", "c1ccc(o1)", "c1cnc(s1)", "C1CCC(CC1)"]
    links = ["C(=O)N", "CC(=O)N", "S(=O)(=O)N", "OCC(=O)N", "CCC(=O)N"]
    spacers = ["", "C", "CC", "C(C)", "CCO"]
    tails = ["C", "OC", "F", "Cl", "C#N", "C(F)(F)F", "N1CCOCC1", "C1CC1", "CO", "C(C)(C)C", "OC(F)F", "Br"]
    tails += ["N(C)C", "SC", "C(C)=O", "C(N)=O"]
    amides = ["".join(parts) for parts in product(ends, rings, links, spacers, rings, tails)]
    smiles = natural + random.Random(0).sample(amides, STRUCTURES - len(natural))
    rng = np.random.default_rng(0)

    def drawn(values):
        return pa.array(values).take(rng.integers(len(values), size=ROWS))

    structure = np.sort(np.append(np.arange(STRUCTURES), rng.integers(STRUCTURES, size=ROWS - STRUCTURES)))
    return pa.table(
        {
            "normalized_smiles": pa.array(smiles).take(structure),
            "ingest_lib": drawn([f"library {number}" for number in range(11)]),
            "instrument_type": drawn(["timsTOF", "Orbitrap", "QTOF", None]),
            "adduct": drawn(["[M+H]+", "[M-H]-", "[M+Na]+", "[M+FA-H]-", "[2M+H]+"]),
            "precursor_mz": rng.uniform(150, 1200, ROWS),
            "collision_energy_ev": drawn([[20.0], [40.0], [60.0], [20.0, 40.0, 60.0], None]),
        }
    )


def at_the_contests_size(bench, natural, cache):
    source, folds, holdout = (bench.scratch / f"{name}.parquet" for name in ("train", "folds", "queries"))
    pq.write_table(simulated_train(natural), source)
    size = f"{ROWS:,} simulated rows of {STRUCTURES:,} structures"
    call = "holdout", "split", source, "-o", folds, "--holdout", holdout, "--profile", "casmi26"
    first, warm = (
        bench.cli(*call, "--stratify", "ingest_lib", "instrument_type", cache=cache) for _ in range(2)
    )
    assert first.result == warm.result
    assert warm.result["resemblance"]["molecules_matching"] == 400
    bench.record(f"`holdout split --profile casmi26`, {size}, cold", first)
    bench.record("the same, warm", warm, baseline=first, against="cold")
    masked = bench.cli(
        "holdout", "masks", "--holdout", holdout, "--train", folds, "-o", bench.scratch / "masks", cache=cache
    )
    assert masked.result["tables"][0]["hidden_queries"] == warm.result["n_queries"]
    bench.record("`holdout masks` after that split", masked)
