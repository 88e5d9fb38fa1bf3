"""`score`, `audit`, `keys` and start-up."""

import csv
import gzip
import random
import sys
from functools import partial

import casmi_spec
from benchmarks.harness import Timed


def run(bench):
    folder = bench.data / "casmi499"
    with gzip.open(bench.data / "natural_products.csv.gz", "rt") as file:
        products = [row["smiles"] for row in csv.DictReader(file)]
    _score(bench, "casmi499", folder / "submission.csv", folder / "truth.csv")
    _score(bench, "natural products", *_isomer_lists(bench, products))
    _audit(bench, folder / "submission.csv")
    _keys(bench, random.Random(0).sample(products, 2000))
    bench.record("`--help`", bench.process([sys.executable, "-m", "casmi_spec", "--help"], bench.scratch, 5))


def _isomer_lists(bench, products):
    """400 x 25 real natural products, each list the isomers of its answer: inputs that nothing was tuned on."""
    from casmi_spec.chem.lookup import compositions

    rng, by_formula = random.Random(1), {}
    for smiles, (formula, _) in bench.call(lambda: compositions(products)).result.items():
        by_formula.setdefault(formula, []).append(smiles)
    families = [
        sorted(isomers) for formula, isomers in sorted(by_formula.items()) if formula and len(isomers) >= 30
    ]
    lists = [rng.sample(family, 30) for family in rng.choices(families, k=400)]
    paths = bench.scratch / "submission.csv", bench.scratch / "truth.csv"
    for path, column in zip(
        paths, ([";".join(own[:25]) for own in lists], map(rng.choice, lists)), strict=True
    ):
        path.write_text(
            "molecule_id,smiles\n" + "".join(f"m{index},{cell}\n" for index, cell in enumerate(column))
        )
    return paths


def _score(bench, name, submission, truth):
    official = bench.baseline("score", submission, truth)
    call, cache = f"casmi_spec.score({str(submission)!r}, {str(truth)!r})", bench.empty_cache()
    runs = {
        "empty cache": bench.cold(partial(bench.cli, "score", submission, "--truth", truth)),
        "empty cache, API": bench.cold(partial(bench.api, call)),
        "warm": bench.cli("score", submission, "--truth", truth, cache=cache, repeat=7),
        "warm, API": bench.api(call, cache=cache, repeat=7),
        "warm, API, in process": bench.call(
            lambda: casmi_spec.score(submission, truth).model_dump(), cache=cache, repeat=7
        ),
    }
    for state, timed in runs.items():
        assert timed.result["mrr"] == official.result["mrr"]
        bench.record(f"`score`, {name}, {state}", timed, baseline=official, against="official procedure")

    needed = bench.call(lambda: _needed_keys(submission, truth), cache=cache).result
    (bench.scratch / "needed.smi").write_text("\n".join(needed))
    alone = bench.baseline("keys", bench.scratch / "needed.smi")
    bench.record(f"its {len(needed)} unavoidable keys, one core", Timed(alone.seconds, None))
    bench.cli("audit", submission, cache=cache)
    bench.record(f"`audit`, {name}, warm", bench.cli("audit", submission, cache=cache, repeat=7))


def _needed_keys(submission, truth):
    """Each answer, and each guess that hits: no exact scorer can do without their keys."""
    from benchmarks.baselines import cells

    lists, ranks = cells(submission), casmi_spec.score(submission, truth, ranks=True).ranks
    hits = {lists[molecule].split(";")[rank - 1] for molecule, rank in ranks.items() if rank}
    return sorted(hits | set(cells(truth).values()))


def _audit(bench, submission):
    plain = bench.baseline("duplicates", submission)
    for via, timed in (
        ("", bench.cli("audit", submission, cache=bench.empty_cache())),
        (", API", bench.api(f"casmi_spec.audit({str(submission)!r})", cache=bench.empty_cache())),
    ):
        found = [
            [each["molecule_id"], each["slot"]]
            for each in timed.result["findings"]
            if each["code"] == "duplicate-guess"
        ]
        assert sorted(found) == plain.result["duplicates"]
        bench.record(f"`audit`, casmi499, empty cache{via}", timed, baseline=plain, against="key every guess")


def _keys(bench, structures):
    lines, table, output = (bench.scratch / name for name in ("in.smi", "in.csv", "out.csv"))
    lines.write_text("\n".join(structures))
    table.write_text("\n".join(["smiles", *structures]))
    plain = bench.baseline("keys", lines)
    for via, keyed in (
        ("", lambda: bench.cli("keys", table, "-o", output, cache=bench.empty_cache())),
        (
            ", API",
            lambda: bench.api(f"casmi_spec.keys({str(table)!r}, {str(output)!r})", cache=bench.empty_cache()),
        ),
    ):
        timed = keyed()
        assert [row["key"] for row in csv.DictReader(output.read_text().splitlines())] == plain.result["keys"]
        bench.record(
            f"`keys`, 2,000 natural products, empty cache{via}", timed, baseline=plain, against="plain loop"
        )
