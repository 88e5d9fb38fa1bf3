"""Cold `evaluate` of 256 distinct candidates for each molecule, as in MassSpecGym's retrieval task."""

import json
import random
import re
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

DEPTH, USUAL, FULL = 256, 400, 17_000
PLAIN_LOOP = """
import json, sys
import pyarrow.parquet as pq
from rdkit import Chem, RDLogger
RDLogger.DisableLog("rdApp.*")
keys = [Chem.MolToInchiKey(m)[:14] if (m := Chem.MolFromSmiles(text)) else "" for text in
        pq.read_table(sys.argv[1])["smiles"].to_pylist()]
print(json.dumps({"keyless": keys.count("")}))
"""
POLICY = {"schema_version": 1, "name": "rrf", "metric": "massspecgym", "ranking": {"kind": "rrf"}}
_SUBSTITUENTS = [
    "",
    "F",
    "Cl",
    "Br",
    "I",
    "N",
    "O",
    "S",
    "CC",
    "FC",
    "ClC",
    "NC",
    "OC",
    "SC",
    "CO",
    "CN",
    "CS",
    "N#C",
]
_SUBSTITUENTS += [end + "CC" for end in _SUBSTITUENTS[1:]] + [end + "CCOC" for end in _SUBSTITUENTS]
_SUBSTITUENTS += [end + "CCNC" for end in _SUBSTITUENTS[:18]] + [end + "CCSC" for end in _SUBSTITUENTS[:18]]


def run(bench):
    real = sorted(set(pq.read_table(bench.data / "massbank" / "structures.parquet")["smiles"].to_pylist()))
    call, candidates = written(bench, random.Random(0).sample(real, USUAL * DEPTH))
    baseline = bench.process([sys.executable, "-c", PLAIN_LOOP, candidates], bench.scratch)
    cold = bench.cli(*call, cache=bench.empty_cache())
    assert cold.result["data"]["rows_without_structure"] == baseline.result["keyless"]
    work = f"`evaluate` under `massspecgym`, {USUAL} x {DEPTH} distinct real SMILES, cold"
    bench.record(work, cold, baseline=baseline, against="a plain InChIKey loop on one core")
    uncached = bench.cli(*call, "--no-cache", cache=bench.empty_cache())
    assert uncached.result == cold.result
    bench.record("the same with `--no-cache`", uncached, baseline=cold, against="an empty cache")
    call, _ = written(bench, derivatives(real, FULL * DEPTH))
    work = f"the same, {FULL:,} x {DEPTH} distinct simulated derivatives of those structures, cold"
    bench.record(work, bench.cli(*call, cache=bench.empty_cache()))


def derivatives(real, count):
    """SIMULATED: real structures whose SMILES starts at a carbon with room for a bond, with a group put there."""
    parents = [text for text in real if re.match(r"C[CON]", text)]
    made = list(dict.fromkeys(group + text for group in _SUBSTITUENTS for text in parents))
    return random.Random(0).sample(made, count)


def written(bench, smiles):
    """The call, and the candidates' file. Scores are SIMULATED noise, and each list's first structure is right."""
    candidates, truth, policy = (
        bench.scratch / name for name in ("lists.parquet", "truth.parquet", "rrf.yaml")
    )
    ids = pa.array([f"m{number}" for number in range(len(smiles) // DEPTH)])
    score = np.random.default_rng(0).random(len(smiles))
    rows = {"molecule_id": ids.take(np.arange(len(smiles)) // DEPTH), "smiles": smiles, "score": score}
    pq.write_table(pa.table(rows), candidates)
    pq.write_table(pa.table({"molecule_id": ids, "smiles": smiles[::DEPTH]}), truth)
    policy.write_text(json.dumps(POLICY))
    return ("evaluate", "--policy", policy, "--candidates", candidates, "--truth", truth), candidates
