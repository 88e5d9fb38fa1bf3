"""Measures the error rates that docs/annotating.md quotes: `python -m benchmarks.selection DATA`.

The true structures of each real set are split at random. One part serves as the known answers, and the top hits
that `annotate` accepts among the other part are checked against the truth that it was not shown.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.csv

import casmi_spec
from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.annotation.ranking import shortlist_of
from casmi_spec.annotation.selection import select
from casmi_spec.core import defaults
from casmi_spec.importers.inputs import read_inputs
from casmi_spec.policy.engine import as_read_by, open_search

PROMISES = (0.1, 0.2)


def real_sets(data):
    casmi, other, massbank = data / "casmi499", data / "ms2decide89", data / "massbank"
    yield "casmi499", casmi / "candidates.parquet", casmi / "truth.csv"
    truth, molecules = (pyarrow.csv.read_csv(casmi / name) for name in ("truth.csv", "molecules.csv"))
    recent = molecules.filter(pc.equal(molecules["subset"], "CASMI2022"))["molecule_id"]
    yield "casmi2022", casmi / "candidates.parquet", truth.filter(pc.is_in(truth["molecule_id"], recent))
    engines = read_inputs(
        [other / name for name in ("structure_identifications.tsv", "gnps_exact.tsv", "isdb.tsv")]
    )
    yield "ms2decide89", {each.name: each.table for each in engines}, other / "truth.csv"
    for number in (1, 2, 3):
        yield f"massbank{number}", massbank / f"class{number}.parquet", massbank / "truth.csv"


def one_split(policy, search, answers, known, seed):
    """For each promise, the share of errors among the accepted and the share of the rest that is accepted."""
    shown = KnownAnswers(
        known, answers.hit & known[search.pool.molecule], np.where(known, answers.sample.group, -1)
    )
    shortlist = shortlist_of(policy, search, shown, 1, defaults.FOLDS, seed)
    comparable = not shown.differences_from_the_rest(search)
    for promise in PROMISES:
        accepted, _ = select(shortlist, shown, promise, comparable=comparable)
        wrong = ~answers.hit[shortlist.candidate[accepted]]
        yield wrong.sum() / max(len(wrong), 1), len(wrong) / np.count_nonzero(~known)


def measure(policy, dataset, n_known, splits):
    """[split, promise, (errors, accepted)]"""
    search, answers = open_search(dataset, policy), dataset.require_answers()
    structure, rng = answers.sample.structure, np.random.default_rng(0)
    chosen = (rng.choice(answers.sample.n_structures, n_known, replace=False) for _ in range(splits))
    return np.array(
        [
            list(one_split(policy, search, answers, np.isin(structure, own), seed))
            for seed, own in enumerate(chosen)
        ]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data; see docs/performance.md")
    parser.add_argument("sets", nargs="*", help="by default, all")
    parser.add_argument("--splits", type=int, default=200)
    parser.add_argument("--policy")
    arguments = parser.parse_args()
    logging.getLogger("casmi_spec").setLevel(logging.ERROR)
    policy = casmi_spec.load_policy(arguments.policy)
    headings = [f"Errors at {promise:.0%} | Accepted" for promise in PROMISES]
    print(f"| Set | Known structures | {' | '.join(headings)} |\n|---|--:|{'--:|--:|' * len(PROMISES)}")
    for name, candidates, truth in real_sets(arguments.data):
        if arguments.sets and name not in arguments.sets:
            continue
        dataset = as_read_by(policy, casmi_spec.load_dataset(candidates, truth))
        for n_known in (dataset.require_answers().sample.n_structures // 2, 20):
            shares = 100 * measure(policy, dataset, n_known, arguments.splits)
            mean, error = shares.mean(axis=0), shares.std(axis=0, ddof=1) / np.sqrt(len(shares))
            cells = (
                f"{own[0]:.1f}% ± {doubt[0]:.1f} | {own[1]:.0f}%"
                for own, doubt in zip(mean, error, strict=True)
            )
            print(f"| {name} | {n_known} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
