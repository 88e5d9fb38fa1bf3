"""`explain`: why did this molecule get this list?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import Field

from casmi_spec.core import defaults
from casmi_spec.core.arrays import Bools, Floats, Ints, ratio
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.results import Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.explain_moves import moves_of
from casmi_spec.io.source import Source
from casmi_spec.policy.class_prior import under_one_prior
from casmi_spec.policy.document import Policy
from casmi_spec.policy.engine import (
    Fitted,
    Run,
    fit_policy,
    open_training,
    run,
    unfitted,
)
from casmi_spec.policy.loader import PolicySource
from casmi_spec.policy.model import ModelSource, model_or_policy
from casmi_spec.policy.transfer import open_for, why_withheld
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.search import Probabilities, Search


class ExplainedCandidate(Record):
    smiles: str
    position: int | None = Field(description="Past the cutoff it has no slot; null if a gate removed it.")
    is_truth: bool
    score: float | None = Field(description="Its probability, if one can be given; else its fused score.")
    ranks: dict[str, float] = Field(description="In each channel that lists it, before any gate.")
    shares: dict[str, float] = Field(
        description="The signed share of the evidence about it that each channel, joint list and prior gives."
    )
    term_shares: dict[str, float] = Field(
        description="For a posterior, the same evidence by term, summed over the lists, with the class prior."
    )
    moves: list[str] = Field(description="What each rule did to it.")


class Explanation(Result):
    molecule_id: str
    policy: str
    cutoff: int
    gives_probabilities: bool
    withheld: list[str] = Field(description="Why a ranking that can give probabilities gives none here.")
    in_pool: float | None = Field(description="P(truth in pool).")
    channels: list[str]
    fired: list[str]
    truth: str | None
    verdict: str
    candidates: list[ExplainedCandidate]
    data: DataSummary


def explain(
    molecule_id: str,
    policy: PolicySource | None = None,
    candidates: Dataset | CandidateSources | None = None,
    truth: Source | None = None,
    molecules: Source | None = None,
    *,
    model: ModelSource | None = None,
    folds: int = defaults.FOLDS,
    seed: int = defaults.SEED,
    class_prior: Sequence[float] | None = None,
    allow_other_channels: bool = False,
) -> Explanation:
    """Show why one molecule got its list: each candidate's evidence, and what each rule did to it.

    With a truth, the list is the one that `evaluate` scores. With a `model`, or with no truth, it is the one that
    `apply` writes.

    Args:
        molecule_id: The molecule to explain.
        policy: A policy, its path or a shipped name. The default is the recommended policy.
        candidates: The engines' scored candidates, or a dataset that `load_dataset` has read.
        truth: The known answers.
        molecules: A table of the molecules, with any columns that the policy reads.
        model: A model that `fit` made, in place of `policy`.
        folds: How many folds the known answers are split into. The molecule's own is left out of the fit.
        seed: Sets the folds.
        class_prior: The shares of novelty classes 1, 2 and 3, in place of the policy's.
        allow_other_channels: Go on with the channels that the model and the data have in common.
    """
    stored, loaded = model_or_policy(model, policy)
    dataset = as_dataset(candidates, truth, molecules, loaded.metric)
    if molecule_id not in dataset.ids:
        raise InputError(f"there is no molecule {molecule_id!r}; {suggestion(molecule_id, dataset.ids)}")
    if stored and dataset.truth:
        stored.refuse_seen({molecule_id: dataset.truth.keys[dataset.truth.ids.index(molecule_id)]})
    dataset, whole, reasons = open_for(stored, loaded, dataset, allow_other_channels)
    (loaded,), dataset = under_one_prior([loaded], dataset, class_prior, already_fitted=bool(stored))
    own, answers = dataset.pool.ids == molecule_id, dataset.answers
    if stored:
        fitted, search = stored.fitted, whole.take(own)
    elif loaded.needs_fit() and (answers or not loaded.ranks_unfitted):
        fitted, search = _out_of_fold(loaded, dataset, own, folds, seed)
    else:
        # With no fit, the units of the scores are measured on all the molecules.
        fitted, search = unfitted(loaded), whole if loaded.needs_fit() else whole.take(own)

    done, molecule = run(fitted, search, trace=True), int(np.argmax(search.pool.ids == molecule_id))
    scores = done.lists.scores
    reasons = why_withheld(stored, loaded, scores, reasons)
    chances = scores if isinstance(scores, Probabilities) and not reasons else None
    hit = answers.hit[own[dataset.pool.molecule]] if answers else None
    rows = _candidates(molecule, search, done, fitted.policy.ranking, chances, hit)
    return Explanation(
        signature=loaded.sign(seed),
        molecule_id=molecule_id,
        policy=loaded.name,
        cutoff=search.cutoff,
        gives_probabilities=chances is not None,
        withheld=reasons,
        in_pool=float(chances.in_pool[molecule]) if chances else None,
        channels=[channel.name for channel in search.channels],
        fired=[name for name, fired in done.fired.items() if fired[molecule]],
        truth=answers.truth.answers[own.argmax()][0] if answers else None,
        verdict=_verdict(rows, search.cutoff) if answers else "The answer is not known.",
        candidates=rows,
        data=dataset.summary,
    )


def _out_of_fold(
    policy: Policy, dataset: Dataset, own: Bools, folds: int, seed: int
) -> tuple[Fitted, Search]:
    training = open_training(dataset, policy)
    fold = next(fold for fold in training.sample.folds(folds, seed).held_out() if fold[own].any())
    (pair,) = training.out_of_fold(
        [fold],
        lambda train: fit_policy(policy, train),
        lambda fitted, test: (fitted, test.search.take(own[fold])),
    )
    return pair


def _candidates(
    molecule: int,
    search: Search,
    done: Run,
    ranking: Ranker,
    chances: Probabilities | None,
    hit: Bools | None,
) -> list[ExplainedCandidate]:
    own, scores = np.flatnonzero(search.pool.molecule == molecule), done.lists.scores
    position, value = done.lists.slot_of_candidates()[own], scores.value[own]
    if chances:
        value = chances.probability[own]
    elif isinstance(scores, Probabilities) and position.any():
        # The scores are logarithms of the probabilities that are being withheld.
        value = value - value.max()
    ranks = {each.name: each.dense(each.rank, search.pool.n_candidates)[own] for each in search.channels}
    by_source, by_term = map(_shares, _evidence(ranking, done.lists.search, own))
    moves, texts = moves_of(molecule, search, done), search.pool.texts(own)
    return [
        ExplainedCandidate(
            smiles=texts[at],
            position=int(position[at]) or None,
            is_truth=hit is not None and bool(hit[at]),
            score=float(value[at]) if position[at] else None,
            ranks={name: rank[at] for name, rank in ranks.items() if rank[at]},
            shares={name: share[at] for name, share in by_source.items() if position[at]},
            term_shares={name: share[at] for name, share in by_term.items() if position[at]},
            moves=moves.get(int(own[at]), []),
        )
        for at in np.argsort(np.where(position, position, len(own) + 1), kind="stable").tolist()
        if search.admitted[own[at]]
    ]


def _evidence(ranking: Ranker, search: Search, own: Ints) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """About some candidates: by where it comes from, and by term."""
    if not isinstance(ranking, Posterior):
        return {each.name: ranking.weighted_evidence(each, search)[own] for each in search.channels}, {}
    by_source: dict[str, Floats] = defaultdict(lambda: np.zeros(len(own)))
    by_term: dict[str, Floats] = defaultdict(lambda: np.zeros(len(own)))
    for source, term, values in ranking.contributions(search):
        by_term[term] += values[own]
        if source:
            by_source[source] += values[own]
    return by_source, by_term


def _shares(evidence: Mapping[str, Floats]) -> dict[str, Floats]:
    # Rounded, so that what is left of a term which is the same for the whole pool has no share.
    values = np.array(list(evidence.values())).round(12)
    return dict(zip(evidence, ratio(values, np.abs(values).sum(axis=0)), strict=True)) if evidence else {}


def _verdict(rows: list[ExplainedCandidate], cutoff: int) -> str:
    truth = next((row for row in rows if row.is_truth), None)
    if truth is None:
        return "The answer is not among the candidates, so no ranking could have found it."
    if truth.position is None:
        return f"The answer was proposed, but a gate removed it ({truth.moves[-1]})."
    best = min(truth.ranks, key=truth.ranks.__getitem__)
    place = (
        f"in slot {truth.position}"
        if truth.position <= cutoff
        else f"at {truth.position}, past the last slot"
    )
    return f"The answer is {place}. Its best rank in any channel is {truth.ranks[best]:g}, in {best}."
