"""Do the tests and intervals keep their level? Everything here is SIMULATED, with fixed seeds.

    python -m benchmarks.error_rates [--runs 400] [--only noise]

Exits with 1 if false differences pass 7%, coverage falls under 93%, or a 1% test raises over 2% false alarms.
"""

import argparse
import logging
import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import casmi_spec
from casmi_spec.evaluation.crossfit import cross_fit_all
from casmi_spec.evaluation.diagnostics.base import Subject
from casmi_spec.evaluation.diagnostics.mock_witness import mock_witness
from casmi_spec.evaluation.diagnostics.null import null_scores, permutation_null
from casmi_spec.policy.engine import open_training
from casmi_spec.stats.measure import Measure
from tests.helpers import candidates, keyed, policy, simulated, table

MOLECULES, POOL, CHANNELS_EACH, PERMUTATIONS = 200, 8, 3, 999
CHANCE = sum(1 / rank for rank in range(1, POOL + 1)) / POOL
# The skill of each channel of the first and of the second policy, in standard deviations of a score.
SKILLS = {"noise": (0, 0), "equal": (0.6, 0.6), "unequal": (0.6, 0.85)}
CASES = [*SKILLS, "tuning", "repeats"]


def posterior_on(prefix):
    gates = [{"then": {"kind": "mute", "channel": "b*" if prefix == "a" else "a*"}}]
    return policy(name=prefix, gates=gates, ranking={"kind": "posterior"})


def compared(skills, seed):
    """[with, without the allowance for fitting] x [significant, the difference covers 0, the MRR covers chance]."""
    channels = {f"{p}{n}": s for p, s in zip("ab", skills, strict=True) for n in range(CHANNELS_EACH)}
    dataset = casmi_spec.load_dataset(*simulated(MOLECULES, channels, pool_size=POOL, seed=seed))
    scored, _ = cross_fit_all([posterior_on("a"), posterior_on("b")], dataset, 5, 0)
    sample, allowed = dataset.answers.sample, [each.measure for each in scored]
    rows = []
    for first, second in (allowed, [Measure(each.values) for each in allowed]):
        difference, own = sample.intervals([second - first, first], seed)
        (p,) = sample.p_values([second - first], PERMUTATIONS, seed)
        rows.append([p < 0.05, difference[0] <= 0 <= difference[1], own[0] <= CHANCE <= own[1]])
    return rows


def repeated(data, times):
    """A keyed table with each molecule there several times, under new ids."""
    ids = (pc.binary_join_element_wise(data["molecule_id"], str(n), "_") for n in range(times))
    return keyed(pa.concat_tables(data.set_column(0, "molecule_id", own) for own in ids).drop_columns("key"))


def repeated_noise(seed, structures=60, repeats=3):
    """Real structures with random scores and a random answer, each asked for several times."""
    rng, rows, answers = np.random.default_rng(seed), [], []
    for index in range(structures):
        pool = ["C" * (index + 2) + end for end in ("O", "N", "F", "OC", "C=O", "C#N", "S", "Cl")]
        rows += [(f"m{index}", "x", smiles, rng.normal()) for smiles in pool]
        answers.append((f"m{index}", pool[rng.integers(len(pool))]))
    return repeated(candidates(*rows), repeats), repeated(
        keyed(table("molecule_id,smiles", *answers)), repeats
    )


def false_alarms(seed):
    """Whether the mock witness finds a leak in noise, and whether noise passes for skill."""
    dataset, learner = casmi_spec.load_dataset(*repeated_noise(seed)), policy(ranking={"kind": "posterior"})
    subject = Subject(dataset, learner, open_training(dataset, learner), 5, seed)
    null = null_scores(subject, 2000, 1)
    return mock_witness(subject, null).concern, not permutation_null(subject, null, 1).concern


def tuned_on_noise(seed):
    """Whether tuning seems to help or harm, and whether the interval of its score covers chance."""
    grid = {f"ranking.weights.{name}": [0, 4] for name in "abc"}
    data = simulated(MOLECULES, dict.fromkeys("abcd", 0), pool_size=POOL, seed=seed)
    result = casmi_spec.tune(policy(ranking={"kind": "z_sum"}), grid, *data)
    return result.gain_p < 0.05, result.ci[0] <= CHANCE <= result.ci[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    held = []

    def show(what, rates, limit=None):
        print(f"| {what} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)
        held.append(limit is None or limit(rates[0]))

    print(f"| Share of {options.runs} runs | As shipped | Treating fits as fixed |\n|---|--:|--:|")
    for name in (name for name in SKILLS if name in options.only):
        runs = [compared(SKILLS[name], seed) for seed in range(options.runs)]
        significant, covers_zero, covers_chance = np.mean(runs, axis=0).T
        if name == "unequal":
            show("unequal skill: the real difference is found", significant)
            continue
        show(f"{name}: a false difference, at a nominal 5%", significant, lambda rate: rate <= 0.07)
        show(f"{name}: the 95% interval of the difference covers 0", covers_zero, lambda rate: rate >= 0.93)
        if name == "noise":
            show("noise: the 95% interval of the MRR covers chance", covers_chance, lambda rate: rate >= 0.93)
    if "tuning" in options.only:
        false, covers = np.mean([tuned_on_noise(seed) for seed in range(options.runs)], axis=0)
        show("tuning on noise: a false gain or loss, at a nominal 5%", [false], lambda rate: rate <= 0.07)
        show("tuning on noise: the 95% interval covers chance", [covers], lambda rate: rate >= 0.93)
    if "repeats" in options.only:
        witness, null = np.mean([false_alarms(seed) for seed in range(options.runs)], axis=0)
        show(
            "three repeats of noise: the mock witness sees a leak, at 1%",
            [witness],
            lambda rate: rate <= 0.02,
        )
        show("three repeats of noise: the policy passes the null, at 1%", [null], lambda rate: rate <= 0.02)
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
