"""Measures the scores that docs/posterior.md quotes: `python -m benchmarks.quality DATA [PART...]`."""

import argparse
import logging
import tarfile
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

import casmi_spec
from benchmarks.cases.reading import _FOLDERS
from casmi_spec.evaluation.crossfit import cross_fit, score_fitted
from casmi_spec.metric.terms import reciprocal
from casmi_spec.policy.engine import fit_policy, open_training, unfitted

SEEDS, FOLDS, FEW, DRAWS = range(5), 5, 20, 40
PLAIN_SETS = ("casmi499", "massbank", "ms2decide89")
# Multiples of v4's starting coefficients, among which `transfer` chooses.
STARTS = {"level": (0, 0.5, 1, 2), "similarity": (0, 0.5, 1, 2), "all": (0.5, 1, 2)}


def load_sets(data, scratch):
    casmi, massbank, other = data / "casmi499", data / "massbank", data / "ms2decide89"
    described = casmi / "truth.csv", casmi / "molecules.csv"
    with tarfile.open(casmi / "native_outputs.tar.gz") as archive:
        archive.extractall(scratch, filter="data")

    def imported(channel, format, path, **options):
        return casmi_spec.import_candidates(format, path, channel=channel, **options).to_arrow()

    native = [
        imported(channel, format, scratch / folder, id_pattern=pattern, molecules=described[1])
        for channel, (format, folder, pattern) in _FOLDERS.items()
    ]
    # v3 knows a library only by its name.
    engines = [
        imported("sirius", "sirius", other / "structure_identifications.tsv"),
        imported("library", "gnps", other / "gnps_exact.tsv"),
        imported("isdb", "isdb", other / "isdb.tsv"),
    ]
    runs = casmi_spec.Masks(*(massbank / f"class{number}.parquet" for number in (1, 2, 3)))
    return {
        "casmi499": casmi_spec.load_dataset(casmi / "candidates.parquet", *described),
        "casmi499 with priors": casmi_spec.load_dataset(native, *described),
        "massbank": casmi_spec.load_dataset(runs, massbank / "truth.csv"),
        "ms2decide89": casmi_spec.load_dataset(engines, other / "truth.csv"),
    }


def parts_of(name, dataset):
    """The whole set, and the parts of it that are reported beside it."""
    columns = dataset.pool.molecule_columns
    yield name, np.ones(dataset.pool.n_molecules, dtype=bool)
    if "class" in columns:
        yield from ((f"{name}, class {label}", columns["class"] == label) for label in "123")
    if "subset" in columns:
        yield f"{name}, 2022 part", columns["subset"] == "CASMI2022"


def out_of_fold(policies, dataset):
    """[policy, seed, molecule]: reciprocal ranks, for policies that read the channels alike."""
    training = open_training(dataset, policies[0])
    runs = [cross_fit(policies, training, FOLDS, seed) for seed in SEEDS]
    return np.array([[reciprocal(each.outcome.rank) for each in run] for run in runs]).swapaxes(0, 1)


def with_no_fit(policy, dataset):
    return reciprocal(score_fitted(unfitted(policy), open_training(dataset, policy)).outcome.rank)


def scores(sets, v3, v4):
    print("| MRR@25 | v3 | v4 | v4 with no fit |")
    for name, dataset in sets.items():
        values = [out_of_fold([each], dataset)[0].mean(axis=0) for each in (v3, v4)]
        values.append(with_no_fit(v4, dataset))
        for label, own in parts_of(name, dataset):
            means = (dataset.answers.sample.part(own).mean(each[own]) for each in values)
            print(f"| {label} | {' | '.join(f'{mean:.4f}' for mean in means)} |", flush=True)


def few_answers(sets, _, v4):
    print(f"| Set | Change in MRR on the other molecules from a fit on {FEW} structures | Standard error |")
    for name, dataset in sets.items():
        training, start = open_training(dataset, v4), with_no_fit(v4, dataset)
        rng, structures = np.random.default_rng(0), np.unique(training.group)
        unknown = [~np.isin(training.group, rng.choice(structures, FEW, replace=False)) for _ in range(DRAWS)]
        scored = training.out_of_fold(unknown, lambda known: fit_policy(v4, known), score_fitted)
        changes = [
            training.sample.take(own).mean(reciprocal(each.outcome.rank) - start[own])
            for own, each in zip(unknown, scored, strict=True)
        ]
        print(f"| {name} | {np.mean(changes):+.4f} | {np.std(changes) / DRAWS**0.5:.4f} |", flush=True)


def rules(sets, v3, v4):
    print("| Rule, on massbank | Molecules won | Molecules lost | Change in the forecast |")
    dataset = sets["massbank"]
    for policy in (v3, v4):
        whole, *without = out_of_fold([policy, *map(policy.without, policy.rule_names)], dataset)
        for name, change in zip(policy.rule_names, whole - np.array(without), strict=True):
            won, lost = (np.count_nonzero(own) / len(SEEDS) for own in (change > 0, change < 0))
            effect = dataset.answers.sample.mean(change.mean(axis=0))
            print(f"| {policy.name}: {name} | {won:g} | {lost:g} | {effect:+.4f} |", flush=True)


def transfer(sets, _, v4):
    """Leaves one set out: the start that does best on the other two sets is scored on it."""
    grid = [dict(zip(STARTS, factors, strict=True)) for factors in product(*STARTS.values())]
    table = np.array(
        [
            [
                sets[name].answers.sample.mean(with_no_fit(started(v4, each), sets[name]))
                for name in PLAIN_SETS
            ]
            for each in grid
        ]
    )
    print("| Set left out | MRR with no fit | The start that the other two chose |")
    for index, name in enumerate(PLAIN_SETS):
        best = np.delete(table, index, axis=1).sum(axis=1).argmax()
        print(f"| {name} | {table[best, index]:.4f} | {grid[best]} |", flush=True)


def started(policy, factors):
    document = policy.document()
    for term, coefficient in document["ranking"]["terms"]["lists"].items():
        coefficient["start"] *= factors.get(term, 1) * factors["all"]
    return casmi_spec.load_policy(document)


PARTS = {part.__name__: part for part in (scores, few_answers, rules, transfer)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data; see docs/performance.md")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        loaded = load_sets(arguments.data, Path(folder))
    for chosen in arguments.parts or PARTS:
        PARTS[chosen](loaded, casmi_spec.load_policy("v3"), casmi_spec.load_policy("v4"))
        print()
