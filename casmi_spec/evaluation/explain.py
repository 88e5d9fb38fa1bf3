"""`explain`: why did this molecule get this list?"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Bools, ratio
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.results import Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, as_dataset
from casmi_spec.data.resolve import DataSummary
from casmi_spec.evaluation.crossfit import held_out_sets
from casmi_spec.io.read import Source
from casmi_spec.policy.apply import with_channels_of
from casmi_spec.policy.engine import (
    Run,
    fit_policy,
    open_search,
    open_training,
    run,
    training_sample,
    unfitted,
)
from casmi_spec.policy.loader import PolicySource
from casmi_spec.policy.model import ModelSource, model_or_policy
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.search import Probabilities, Search


class ExplainedCandidate(Record):
    smiles: str
    position: int | None = Field(description="Past the cutoff it has no slot; null if a gate removed it.")
    is_truth: bool
    score: float | None = Field(
        description="Its probability, if the ranking gives one; else its fused score."
    )
    ranks: dict[str, float] = Field(description="In each channel that lists it, before any gate.")
    shares: dict[str, float] = Field(description="Each channel's signed share of the evidence about it.")
    moves: list[str] = Field(description="What each rule did to it.")


class Explanation(Result):
    molecule_id: str
    policy: str
    cutoff: int
    gives_probabilities: bool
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
    allow_other_channels: bool = False,
) -> Explanation:
    """The list that `evaluate` scores for this molecule or, given a `model`, that `apply` writes."""
    stored, loaded = model_or_policy(model, policy)
    dataset = as_dataset(candidates, truth, molecules, loaded.metric)
    own, answers = dataset.pool.ids == molecule_id, dataset.answers
    if not own.any():
        raise InputError(f"there is no molecule {molecule_id!r}; {suggestion(molecule_id, dataset.pool.ids)}")
    fitted = unfitted(loaded)
    if stored:
        dataset, fitted = with_channels_of(stored, dataset, allow_other_channels), stored.fitted
        if answers:
            stored.refuse_seen({molecule_id: answers.truth.keys[own.argmax()]})
    elif loaded.needs_fit():
        training = open_training(dataset, loaded)
        fold = next(fold for fold in held_out_sets(training.group, folds, seed) if fold[own].any())
        fitted = fit_policy(loaded, training_sample(training, ~fold))

    search = open_search(dataset, loaded).take(own)
    done = run(fitted, search, trace=True)
    hit = (
        answers.hit[own[dataset.pool.molecule]] if answers else np.zeros(search.pool.n_candidates, dtype=bool)
    )
    rows = _candidates(search, done, fitted.policy.ranking, hit)
    scores = done.lists.scores
    return Explanation(
        signature=sign(loaded.profile, policy=loaded.digest, seed=seed),
        molecule_id=molecule_id,
        policy=loaded.name,
        cutoff=search.cutoff,
        gives_probabilities=isinstance(scores, Probabilities),
        in_pool=float(scores.in_pool[0]) if isinstance(scores, Probabilities) else None,
        channels=[channel.name for channel in search.channels],
        fired=[name for name, fired in done.fired.items() if fired.any()],
        truth=answers.truth.answers[own.argmax()][0] if answers else None,
        verdict=_verdict(rows, search.cutoff) if answers else "No truth was given.",
        candidates=rows,
        data=dataset.summary,
    )


def _candidates(search: Search, done: Run, ranking: Ranker, hit: Bools) -> list[ExplainedCandidate]:
    size, gated, scores = search.pool.n_candidates, done.lists.search, done.lists.scores
    position = done.lists.slot_of_candidates()
    value = scores.probability if isinstance(scores, Probabilities) else scores.value
    ranks = {channel.name: channel.dense(channel.rank, size) for channel in search.channels}
    evidence = np.array([ranking.weighted_evidence(channel, gated) for channel in gated.channels])
    shares = dict(zip(ranks, ratio(evidence, np.abs(evidence).sum(axis=0)), strict=True))
    moves = defaultdict(list)
    for index, move in _moves(search, done):
        moves[index].append(move)
    texts = search.pool.texts()
    return [
        ExplainedCandidate(
            smiles=texts[index],
            position=int(position[index]) or None,
            is_truth=bool(hit[index]),
            score=float(value[index]) if position[index] else None,
            ranks={name: rank[index] for name, rank in ranks.items() if rank[index]},
            shares={name: share[index] for name, share in shares.items() if position[index]},
            moves=moves[index],
        )
        for index in np.argsort(np.where(position, position, size + 1), kind="stable").tolist()
        if search.admitted[index]
    ]


def _moves(search: Search, done: Run) -> Iterator[tuple[int, str]]:
    before: Search | Lists = search
    for name, after in done.steps:
        if isinstance(after, Search) and isinstance(before, Search):
            yield from ((index, f"{name}: {change}") for index, change in _gate_changes(before, after))
        elif isinstance(after, Lists):
            start = before if isinstance(before, Lists) else Lists.ranked(before, after.scores)
            old, new = start.slot_of_candidates(), after.slot_of_candidates()
            cause = name if isinstance(before, Lists) else "earliest slots"
            for index in np.flatnonzero((old != new) & (np.minimum(old, new) <= search.cutoff)).tolist():
                yield index, f"{cause}: {old[index]} to {new[index]}"
        before = after


def _gate_changes(before: Search, after: Search) -> Iterator[tuple[int, str]]:
    def each(changed: Bools) -> list[int]:
        return list(np.flatnonzero(changed).tolist())

    yield from ((index, "removed") for index in each(before.admitted & ~after.admitted))
    for old, new in zip(before.channels, after.channels, strict=True):
        listed = after.listed_by([new])
        yield from (
            (index, f"{old.name} dropped")
            for index in each(before.listed_by([old]) & ~listed & after.admitted)
        )
        if old.weight[0] != new.weight[0]:
            yield from ((index, f"{old.name} weighs {new.weight[0]:g}") for index in each(listed))
    if after.earliest is not None:
        later = after.earliest != (0 if before.earliest is None else before.earliest)
        yield from ((index, f"not before slot {after.earliest[index]}") for index in each(later))
    if after.boost is not None:
        added = after.boost - (0 if before.boost is None else before.boost)
        yield from ((index, f"{added[index]:+.3g}") for index in each(added != 0))


def _verdict(rows: list[ExplainedCandidate], cutoff: int) -> str:
    truth = next((row for row in rows if row.is_truth), None)
    if truth is None:
        return "No channel proposed the truth, so no ranking could have found it."
    if truth.position is None:
        return f"The truth was proposed, but a gate removed it ({truth.moves[-1]})."
    best = min(truth.ranks, key=truth.ranks.__getitem__)
    place = (
        f"in slot {truth.position}"
        if truth.position <= cutoff
        else f"at {truth.position}, past the last slot"
    )
    return f"The truth is {place}. Its best rank in a channel is {truth.ranks[best]:g}, in {best}."
