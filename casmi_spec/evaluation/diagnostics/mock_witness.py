"""Does the pool give the answer away? A ranker that never sees a spectrum or a score should find nothing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from pydantic import Field

from casmi_spec.chem.adducts import mode_of_adduct
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Floats, ratio, renumbering
from casmi_spec.data.columns import labels_of
from casmi_spec.evaluation.diagnostics.base import Diagnostic, Subject
from casmi_spec.metric.ties import no_skill
from casmi_spec.policy.loader import load_policy
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking.logit import Choices, most_probable
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.search import Scores, Search
from casmi_spec.stages.training import Training
from casmi_spec.stats.resampling import tail_probability

_DESCRIPTORS = Task("descriptors", "casmi_spec.chem.descriptors:descriptors_of", 3e-4)
_COEFFICIENT_VARIANCE = 0.05
_LEVEL = 0.01
# With nothing to find, all of the witness's luck comes from its fits, which doubles its variance out of fold.
_WIDENING = 2**0.5
_ROW = "row"
_POLICY_WITH_PRIORS = "v4"
# The witness is fitted only where the truth is in the pool, so the outside option is ruled out.
_NEVER = -100.0


class MockWitness(Diagnostic):
    mrr: float
    null_mean: float
    p: float
    priors: list[str] = Field(description="The columns that it was given as priors.")


def mock_witness(subject: Subject, null: Floats) -> MockWitness:
    training, pool = subject.training, subject.dataset.pool
    priors, search = _ranking_with_priors(subject), training.search
    columns, terms = priors.prior_columns(search), chain(_features(search), priors.prior_features(search))
    features = np.array([_standardised(values, search) for values in terms], np.float32)
    numbered = replace(pool, candidate_columns={_ROW: np.arange(pool.n_candidates)})
    training = training.on(replace(search, pool=numbered))

    def own_features(part: Training) -> Floats:
        return features.take(part.search.pool.candidate_columns[_ROW], axis=1)

    def scores(coefficients: Floats, test: Training) -> Floats:
        lists = Lists.ranked(test.search, Scores((coefficients[:, None] * own_features(test)).sum(axis=0)))
        return test.outcome(lists.candidate, lists.tie).expected

    by_fold = training.out_of_fold(
        subject.folds.held_out(), lambda train: _fitted(train, own_features(train)), scores
    )
    mrr, chance = subject.sample.mean(subject.folds.joined(list(by_fold))), float(null.mean())
    p = tail_probability(chance + _WIDENING * (null - chance), mrr)
    finding = (
        "The pools give the answer away, so part of any engine's score here may come from that and not from the "
        "spectra. Choose wrong candidates that are as like the answers, and as well known, as you can."
        if p < _LEVEL
        else "It finds nothing in the pools that gives the answer away."
    )
    exact = subject.sample.mean(no_skill(search.size, subject.n_hits, search.cutoff))
    seen = "the priors but no spectrum" if columns else "no spectrum"
    return MockWitness(
        mrr=mrr,
        null_mean=chance,
        p=p,
        priors=columns,
        concern=p < _LEVEL,
        verdict=f"A ranker that sees {seen} scores {mrr:.4f}, against {exact:.4f} by chance "
        f"(p = {p:.2g}). {finding}",
    )


def _ranking_with_priors(subject: Subject) -> Posterior:
    """The policy's own if it reads priors here, since it may declare more than the usual ones."""
    own, usual = subject.policy.ranking, load_policy(_POLICY_WITH_PRIORS).ranking
    assert isinstance(usual, Posterior)
    return own if isinstance(own, Posterior) and own.prior_columns(subject.training.search) else usual


def _features(search: Search) -> Iterator[Floats]:
    pool = search.pool
    used = pool.smiles.sorted()
    texts = used.distinct()
    described = compute(_DESCRIPTORS, ["C", *texts])
    blank = ["0"] * len(described["C"].split())
    descriptors = np.array([described[text].split() or blank for text in texts], dtype=float)[used.codes].T
    yield from descriptors
    if pool.has_molecule_column("formula"):
        yield np.nan_to_num(Quantity(feature="formula_matches").numbers(search)[1])
    if pool.has_molecule_column("adduct"):
        negative = np.array(
            [mode_of_adduct(adduct.split(";")[0]) < 0 for adduct in labels_of(pool.molecule_column("adduct"))]
        )
        yield from descriptors * (negative - negative.mean())[pool.molecule]
        if pool.has_molecule_column("precursor_mz"):
            # Errors under 0.01 ppm are rounding.
            yield np.log1p(np.nan_to_num(Quantity(feature="mass_error_ppm").numbers(search)[1]).round(2))


def _standardised(values: Floats, search: Search) -> Floats:
    centred = search.centred(values).round(9)
    return np.clip(ratio(centred, np.array(centred.std())), -5, 5)


def _fitted(train: Training, features: Floats) -> Floats:
    pool, molecules = train.search.pool, train.search.molecules_of(train.hit)
    rows, count = molecules[pool.molecule], int(molecules.sum())
    choices = Choices(
        molecule=renumbering(molecules)[pool.molecule[rows]],
        inside=features.compress(rows, axis=1),
        outside=np.zeros((0, count)),
        inside_offset=np.zeros(int(rows.sum())),
        outside_offset=np.full(count, _NEVER),
        hit=train.hit[rows],
        weight=train.sample.weight[molecules],
    )
    variances = _COEFFICIENT_VARIANCE * np.eye(len(features))
    return most_probable(choices, np.zeros(len(features)), variances).coefficients.round(6)
