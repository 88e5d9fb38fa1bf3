"""Does the pool give the answer away? A ranker that never sees a spectrum or a score should find nothing."""

from collections.abc import Iterator

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.compute.task import Task
from casmi_spec.core.arrays import Bools, Floats, ratio, renumbering
from casmi_spec.data.molecules import labels_of
from casmi_spec.evaluation.crossfit import held_out_sets
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.metric.terms import exact_mean
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking.logit import Choices, most_probable
from casmi_spec.stages.search import Scores, Search
from casmi_spec.stats.resampling import tail_probability

_DESCRIPTORS = Task("descriptors", "casmi_spec.chem.descriptors:descriptors_of", 3e-4)
_COEFFICIENT_VARIANCE = 0.05
_LEVEL = 0.01
# The witness is fitted only where the truth is in the pool, so the outside option is ruled out.
_NEVER = -100.0


class MockWitness(Diagnostic):
    mrr: float
    null_mean: float
    p: float


def mock_witness(subject: Subject, null: Floats) -> MockWitness:
    training, pool = subject.training, subject.dataset.pool
    features = np.array(
        [_standardised(values, training.search) for values in _features(training.search)], np.float32
    )
    value = np.zeros(pool.n_candidates)
    for held_out in held_out_sets(training.group, subject.folds, subject.seed):
        coefficients = _fitted(subject, features, ~held_out & (subject.n_hits > 0))
        rows = held_out[pool.molecule]
        value[rows] = (coefficients[:, None] * features[:, rows]).sum(axis=0)
    lists = Lists.ranked(training.search, Scores(value))
    mrr = exact_mean(training.outcome(lists.candidate, lists.tie).expected)
    p = tail_probability(null, mrr)
    finding = (
        "the pools give the answer away, and some of any ranker's score may be that rather than the spectra"
        if p < _LEVEL
        else "the pools give nothing away that it can find"
    )
    return MockWitness(
        mrr=mrr,
        null_mean=float(null.mean()),
        p=p,
        concern=p < _LEVEL,
        verdict=f"With no spectrum, a ranker scores {mrr:.4f} against {null.mean():.4f} by chance "
        f"(p = {p:.2g}): {finding}.",
    )


def _features(search: Search) -> Iterator[Floats]:
    pool = search.pool
    used = pool.smiles.sorted()
    texts = used.distinct()
    described = lookup.compute(_DESCRIPTORS, ["C", *texts])
    blank = ["0"] * len(described["C"].split())
    descriptors = np.array([described[text].split() or blank for text in texts], dtype=float)[used.codes].T
    yield from descriptors
    if pool.has_molecule_column("formula"):
        yield np.nan_to_num(Quantity(feature="formula_matches").numbers(search)[1])
    if pool.has_molecule_column("adduct"):
        negative = np.array([adduct.endswith("-") for adduct in labels_of(pool.molecule_column("adduct"))])
        yield from descriptors * (negative - negative.mean())[pool.molecule]
        if pool.has_molecule_column("precursor_mz"):
            # Errors under 0.01 ppm are rounding.
            yield np.log1p(np.nan_to_num(Quantity(feature="mass_error_ppm").numbers(search)[1]).round(2))


def _standardised(values: Floats, search: Search) -> Floats:
    centred = search.centred(values).round(9)
    return np.clip(ratio(centred, np.array(centred.std())), -5, 5)


def _fitted(subject: Subject, features: Floats, molecules: Bools) -> Floats:
    pool, count = subject.dataset.pool, int(molecules.sum())
    rows = molecules[pool.molecule]
    choices = Choices(
        molecule=renumbering(molecules)[pool.molecule[rows]],
        inside=features[:, rows],
        outside=np.zeros((0, count)),
        inside_offset=np.zeros(int(rows.sum())),
        outside_offset=np.full(count, _NEVER),
        hit=subject.training.hit[rows],
        weight=np.ones(count),
    )
    return most_probable(
        choices, np.zeros(len(features)), _COEFFICIENT_VARIANCE * np.eye(len(features))
    ).round(6)
