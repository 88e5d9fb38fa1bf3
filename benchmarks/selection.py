"""Measures the error rates that docs/annotating.md quotes: `python -m benchmarks.selection DATA`.

The true structures of each real set are split at random. One part serves as the known answers, and the top hits
that `annotate` accepts among the other part are checked against the truth that it was not shown.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np

import casmi_spec
from benchmarks.quality import load_sets, parts_of
from casmi_spec.annotation.known import KnownAnswers
from casmi_spec.annotation.ranking import shortlist_of
from casmi_spec.annotation.selection import select
from casmi_spec.core import defaults
from casmi_spec.policy.engine import open_training

PROMISES, FEW = (0.1, 0.2), 40
# A large set varies less from split to split, and takes longer.
SPLITS, SPLITS_IF_LARGE, LARGE = 100, 25, 300


def one_split(policy, whole, known, seed):
    """For each promise, the share of errors among the accepted and the share of the rest that is accepted."""
    search = whole.search
    shown = KnownAnswers(
        known, whole.hit & known[search.pool.molecule], np.where(known, whole.sample.group, -1)
    )
    shortlist = shortlist_of(policy, search, shown, 1, defaults.FOLDS, seed)
    comparable = not shown.differences_from_the_rest(search)
    for promise in PROMISES:
        accepted, _ = select(shortlist, shown, promise, comparable=comparable)
        wrong = ~whole.hit[shortlist.candidate[accepted]]
        yield wrong.sum() / max(len(wrong), 1), len(wrong) / np.count_nonzero(~known)


def row(policy, whole, n_known):
    splits = SPLITS_IF_LARGE if len(whole.sample) > LARGE else SPLITS
    rng, structure = np.random.default_rng(0), whole.sample.structure
    chosen = (rng.choice(structure.max() + 1, n_known, replace=False) for _ in range(splits))
    shares = 100 * np.array(
        [list(one_split(policy, whole, np.isin(structure, own), seed)) for seed, own in enumerate(chosen)]
    )
    means, errors = shares.mean(axis=0), shares.std(axis=0, ddof=1) / np.sqrt(splits)
    return " | ".join(
        f"{mean:.1f}% ± {error:.1f}" for mean, error in zip(means.flat, errors.flat, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data; see docs/performance.md")
    parser.add_argument("--policy")
    arguments = parser.parse_args()
    logging.getLogger("casmi_spec").setLevel(logging.ERROR)
    policy = casmi_spec.load_policy(arguments.policy)
    with tempfile.TemporaryDirectory() as scratch:
        sets = load_sets(arguments.data, Path(scratch))
    headings = [f"Wrong at {promise:.0%} | Accepted at {promise:.0%}" for promise in PROMISES]
    print(f"| Set | Known structures | {' | '.join(headings)} |\n|---|--:|{'--:|--:|' * len(PROMISES)}")
    for set_name, dataset in sets.items():
        for name, molecules in parts_of(set_name, dataset):
            if ", class" not in name:
                whole = open_training(dataset, policy).take(molecules)
                half = (whole.sample.structure.max() + 1) // 2
                for n_known in (half, FEW) if name.endswith("2022 part") else (half,):
                    print(
                        f"| {name} | {n_known} | {row(policy, whole, n_known)} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
