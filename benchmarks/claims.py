"""Tests five claims about how channels should be fused, and prints the tables of docs/claims.md.

Run it as `python -m benchmarks.claims DATA [CLAIM...]`. Every policy is scored out of fold, and every difference
is paired, with a 95% interval from resampling true structures.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from ruamel.yaml import YAML

import casmi_spec
from casmi_spec.core.defaults import FOLDS, SEED
from casmi_spec.core.files import bundled
from casmi_spec.evaluation.crossfit import cross_fit_all
from casmi_spec.policy.class_prior import under_one_prior
from casmi_spec.policy.engine import open_training
from casmi_spec.stats.measure import Measure

V4 = YAML(typ="safe").load(bundled("policies/v4.yaml"))
RANKINGS = {
    "posterior": V4["ranking"],
    "calibrated": {"kind": "calibrated", "merge": "max"},
    "RRF": {"kind": "rrf", "k": 3},
}
NO_ANALOGUES = {"kind": "mute", "role": "expansion"}


def policy(ranking, *, gates=(), slots=()):
    """v4's reading of the channels, with none of its rules."""
    fields = {"name": ranking, "ranking": RANKINGS[ranking], "gates": list(gates), "slots": list(slots)}
    return casmi_spec.load_policy(V4 | fields)


def placed(role, first, last, only=True):
    return {
        "kind": "place",
        "role": role,
        "slots": list(range(first, last + 1)),
        "only": only,
        "order": "ranking",
    }


@dataclass
class Study:
    name: str
    dataset: casmi_spec.Dataset

    def __post_init__(self):
        (plain,), self.dataset = under_one_prior([policy("posterior")], self.dataset, None)
        self.training, self.sample = open_training(self.dataset, plain), self.dataset.answers.sample
        self.scored = {}

    def measure(self, entry):
        """Each molecule's reciprocal rank under a policy, expected over ties."""
        if (key := entry.model_dump_json()) not in self.scored:
            (scored,), _ = cross_fit_all([entry], self.dataset, FOLDS, SEED)
            self.scored[key] = Measure(scored.outcome.expected, scored.refit)
        return self.scored[key]

    def row(self, label, ours, reference):
        low, high = self.sample.interval(ours - reference, SEED)
        mean, other = self.sample.mean(ours), self.sample.mean(reference)
        print(
            f"| {label} | {mean:.4f} | {other:.4f} | {mean - other:+.4f} | {low:+.4f} to {high:+.4f} |",
            flush=True,
        )

    def against(self, label, entry, reference):
        self.row(label, self.measure(entry), self.measure(reference))


@cache
def massbank(data):
    masks = casmi_spec.Masks(*(data / f"massbank/class{at}.parquet" for at in (1, 2, 3)))
    return Study("massbank", casmi_spec.load_dataset(masks, data / "massbank/truth.csv"))


def quotas(data):
    for label, slots in {
        "15 known, 7 library, 3 analogues": [placed("library", 16, 22), placed("expansion", 23, 25)],
        "10 known, then 15 analogues": [placed("expansion", 11, 25)],
        "the best analogue first": [placed("expansion", 1, 1, only=False)],
        "the best 3 analogues first": [placed("expansion", 1, 3, only=False)],
    }.items():
        massbank(data).against(label, policy("posterior", slots=slots), policy("posterior"))


def shields(data):
    when = {"feature": "top_score", "of": "library", "at_least": 0.7}
    for ranking in RANKINGS:
        first, whole = (
            policy(ranking, gates=[{"when": when, "then": {"role": "expansion", **action}}])
            for action in ({"kind": "earliest_slot", "slot": 2}, {"kind": "exclude"})
        )
        massbank(data).against(f"{ranking}: shield on slot 1, against none", first, policy(ranking))
        massbank(data).against(f"{ranking}: shield on all slots, against slot 1", whole, first)


def enumeration(data):
    for ranking in RANKINGS:
        without = policy(ranking, gates=[{"then": NO_ANALOGUES}])
        massbank(data).against(f"{ranking}: analogues for all", policy(ranking), without)
        # RRF gives no probability, and so no confidence to gate on.
        for threshold in () if ranking == "RRF" else (0.4, 0.7):
            gate = {"when": {"feature": "confidence", "at_least": threshold}, "then": NO_ANALOGUES}
            massbank(data).against(
                f"{ranking}: analogues below a confidence of {threshold}",
                policy(ranking, gates=[gate]),
                without,
            )


def agreement(data):
    folder = data / "casmi499"
    casmi = Study("casmi499", casmi_spec.load_dataset(folder / "candidates.parquet", folder / "truth.csv"))
    for study in (massbank(data), casmi):
        training, agreed = study.training, study.measure(policy("RRF"))
        alone = {each.name: Measure(training.alone(each).expected) for each in training.search.channels}
        best = max(alone, key=lambda name: study.sample.mean(alone[name]))
        study.row(f"{study.name}: agreement, against `{best}` alone", agreed, alone[best])
        study.row(
            f"{study.name}: agreement, against the most confident channel",
            agreed,
            study.measure(policy("calibrated")),
        )


def hardening(data, n_molecules):
    folder = data / "massbank"
    truth = pyarrow.csv.read_csv(folder / "truth.csv").sort_by("molecule_id")
    truth = truth.take(np.random.default_rng(SEED).permutation(len(truth))[:n_molecules])
    queries = pq.read_table(
        folder / "test.parquet", filters=pc.field("molecule_id").isin(truth["molecule_id"])
    )
    studies = []
    for mces in (None, 10):
        inputs = {"library": folder / "train.parquet", "structures": folder / "structures.parquet"}
        runs = casmi_spec.baseline(queries, **inputs, expand=True, three_classes=truth, mces=mces)
        masks = casmi_spec.Masks(*(runs.to_arrow(f"class{at}") for at in (1, 2, 3)))
        studies.append(Study("massbank", casmi_spec.load_dataset(masks, runs.to_arrow("truth"))))
    plain, hardened = (study.measure(casmi_spec.load_policy("v4")) for study in studies)
    study, sample = studies[0], studies[0].sample
    assert list(study.dataset.pool.ids) == list(studies[1].dataset.pool.ids)
    study.row("the forecast", hardened, plain)
    for name in "123":
        own = sample.classes == name
        study.sample = sample.part(own)
        study.row(f"class {name}", hardened.take(own), plain.take(own))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data; see docs/performance.md")
    parser.add_argument("claims", nargs="*", type=int, metavar="CLAIM", help="any of 1 to 5; by default all")
    parser.add_argument("--molecules", type=int, default=100, help="how many molecules claim 5 masks")
    arguments = parser.parse_args()
    claims = [quotas, shields, enumeration, agreement, lambda data: hardening(data, arguments.molecules)]
    for number, claim in enumerate(claims, 1):
        if number in arguments.claims or not arguments.claims:
            print(
                f"\nClaim {number}\n| Variant | MRR | Reference | Difference | 95% interval |\n|---|--:|--:|--:|---|"
            )
            claim(arguments.data)


if __name__ == "__main__":
    main()
