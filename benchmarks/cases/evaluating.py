"""`evaluate` on casmi499, against keying every candidate and against ranx."""

import warnings
from importlib.util import find_spec

import pyarrow as pa
import pyarrow.parquet as pq

import casmi_spec
from casmi_spec.chem.release import sign
from casmi_spec.core.profiles import CASMI26
from casmi_spec.data.stamp import stamped

RRF = {"schema_version": 1, "name": "rrf", "ranking": {"kind": "rrf"}}


def run(bench):
    candidates, truth = (bench.data / "casmi499" / name for name in ("candidates.parquet", "truth.csv"))
    rows = pq.read_table(candidates)
    distinct = rows["smiles"].unique().to_pylist()
    (bench.scratch / "all.smi").write_text("\n".join(distinct))
    plain, cache = bench.baseline("keys", bench.scratch / "all.smi"), bench.empty_cache()
    key = dict(zip(distinct, plain.result["keys"], strict=True))
    keyed = stamped(
        rows.append_column("key", pa.array([key[smiles] for smiles in rows["smiles"].to_pylist()])),
        sign(CASMI26),
    )

    command = "evaluate", "--policy", "v4", "--candidates", candidates, "--truth", truth
    call = f"casmi_spec.evaluate('v4', {str(candidates)!r}, {str(truth)!r})"
    runs = {
        "empty cache": bench.cli(*command, cache=cache),
        "empty cache, API": bench.api(call, cache=bench.empty_cache()),
        "warm": bench.cli(*command, cache=cache, repeat=5),
        "warm, API": bench.api(call, cache=cache, repeat=5),
    }
    expected = bench.call(lambda: casmi_spec.evaluate("v4", keyed, truth), cache=cache).result
    for state, timed in runs.items():
        assert (timed.result["mrr"], timed.result["c"]) == (expected.mrr, expected.c)
        bench.record(
            f"`evaluate` v4, casmi499, {state}",
            timed,
            baseline=plain,
            against="key every candidate",
        )
    bench.record(
        "`evaluate` v4, casmi499, empty cache",
        runs["empty cache"],
        baseline=bench.cli("evaluate", "--policy", "v3", *command[3:], cache=bench.empty_cache()),
        against="v3",
    )
    bench.record(
        "`evaluate` v4, the example, empty cache",
        bench.cli("evaluate", cache=bench.empty_cache()),
    )
    if find_spec("ranx"):
        _against_ranx(bench, keyed, truth, cache)
    else:
        print("(`pip install ranx` adds the comparison with it)")


def _against_ranx(bench, keyed, truth, cache):
    import ranx

    dataset = bench.call(lambda: casmi_spec.load_dataset(keyed, truth), cache=cache).result
    answers = dataset.answers.truth
    scores = {name: {molecule: {} for molecule in answers.ids} for name in dataset.listings}
    for row in keyed.to_pylist():
        own = scores[row["channel"]][row["molecule_id"]]
        own[row["key"]] = max(row["score"], own.get(row["key"], row["score"]))
    runs = [ranx.Run(run) for run in scores.values()]
    qrels = ranx.Qrels(
        {name: dict.fromkeys(keys, 1) for name, keys in zip(answers.ids, answers.keys, strict=True)}
    )

    with warnings.catch_warnings(action="ignore"):
        theirs = bench.call(
            lambda: ranx.evaluate(qrels, ranx.fuse(runs, norm=None, method="rrf"), "mrr@25"), repeat=7
        )
    # Both sides have read and sorted their runs by now. Ours also gives an interval and each channel alone.
    ours = bench.call(lambda: casmi_spec.evaluate(RRF, dataset), cache=cache, repeat=7)
    # ranx ranks tied scores by their order, where we give them their mean rank.
    assert abs(ours.result.mrr - theirs.result) < 0.03
    bench.record(
        "RRF and MRR, keyed casmi499, in process",
        ours,
        baseline=theirs,
        against="ranx, warmed up",
    )
