"""`score`: what does this submission get?"""

import numpy as np
from pydantic import Field

from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.auditor.errors import near_ids
from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Floats, Ints
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import DEFAULT_METRIC, MASSSPECGYM, DeNovo, MetricProfile, profile_named
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.data.submission import Submission, SubmissionSource
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.io.read import Source
from casmi_spec.metric.fast import first_hits
from casmi_spec.metric.terms import exact_mean, reciprocal
from casmi_spec.stats.resampling import interval, intervals


class HitRate(Record):
    rate: float
    ci: Interval


class Mean(Record):
    value: float
    ci: Interval


class TopK(Record):
    """The best of the first k guesses, averaged over molecules."""

    accuracy: Mean
    tanimoto: Mean
    mces: Mean | None
    n_mces_timed_out: int = Field(
        description="Pairs that the solver gave up on; each counts as the threshold."
    )


class Score(Result):
    mrr: float
    ci: Interval = Field(description="95%, by resampling true structures.")
    recall: float
    cutoff: int
    hit_at: dict[int, HitRate]
    n_molecules: int
    n_missing: int = Field(description="Molecules of the truth with no row; each scores 0.")
    n_unknown: int = Field(description="Rows whose id is not in the truth; they are ignored.")
    ranks: dict[str, int | None] | None = Field(description="By id, on request; null for a miss.")
    de_novo: dict[int, TopK] | None = Field(description="By k, on request.")


def score(
    submission: SubmissionSource,
    truth: Source,
    *,
    ranks: bool = False,
    de_novo: bool = False,
    mces: bool = False,
    seed: int = defaults.SEED,
    metric: str = DEFAULT_METRIC,
) -> Score:
    """Score a submission exactly as the contest does. Raises SubmissionRejectedError where it would not.

    `de_novo` adds the profile's top-k accuracy and Tanimoto similarity; `mces` adds those and the MCES distance.
    """
    profile = profile_named(metric)
    if (de_novo or mces) and not profile.de_novo:
        raise InputError(f"{metric} has no de novo measures; add --metric {MASSSPECGYM.name}")
    signature = sign(profile, seed=seed)
    accepted = accepted_submission(submission, profile)
    answers = read_truth(truth, profile)
    lists = lists_for(accepted, answers)
    rank, group = ranks_of(lists, answers, profile), answers.groups()
    hits = {k: _hits(rank, k) for k in profile.hit_at}
    ci, *hit_cis = intervals([reciprocal(rank), *hits.values()], group, seed)
    measures = profile.de_novo if de_novo or mces else None
    n_listed = sum(map(bool, lists))
    return Score(
        signature=signature,
        mrr=exact_mean(reciprocal(rank)),
        ci=ci,
        recall=np.count_nonzero(rank) / len(rank),
        cutoff=profile.cutoff,
        hit_at={k: HitRate(rate=exact_mean(hits[k]), ci=own) for k, own in zip(hits, hit_cis, strict=True)},
        n_molecules=len(rank),
        n_missing=len(rank) - n_listed,
        n_unknown=len(accepted.entries) - n_listed,
        ranks=ranks_by_id(answers.ids, rank) if ranks else None,
        de_novo=_top_k(lists, answers, rank, measures, mces, seed) if measures else None,
    )


def _hits(rank: Ints, k: int) -> Floats:
    return ((rank > 0) & (rank <= k)).astype(float)


def _top_k(
    lists: list[list[str]], truth: Truth, rank: Ints, measures: DeNovo, mces: bool, seed: int
) -> dict[int, TopK]:
    from casmi_spec.metric.de_novo import slot_distances, slot_similarities

    group = truth.groups()

    def mean(values: Floats) -> Mean:
        return Mean(value=exact_mean(values), ci=interval(values, group, seed))

    similarity = slot_similarities(lists, truth.answers, measures)
    distance, timed_out = slot_distances(lists, truth.answers, measures) if mces else (None, None)
    return {
        k: TopK(
            accuracy=mean(_hits(rank, k)),
            tanimoto=mean(similarity[:, :k].max(axis=1)),
            mces=None if distance is None else mean(distance[:, :k].min(axis=1)),
            n_mces_timed_out=0 if timed_out is None else int(timed_out[:, :k].sum()),
        )
        for k in measures.top_k
    }


def ranks_by_id(ids: list[str], rank: Ints) -> dict[str, int | None]:
    return {name: found or None for name, found in zip(ids, rank.tolist(), strict=True)}


def lists_for(submission: Submission, truth: Truth) -> list[list[str]]:
    """The guesses for each molecule of the truth, with a warning for ids that only one side has."""
    unused = submission.lists()
    # Stray spaces in the truth are forgiven, as in any table but a submission.
    spellings = zip(truth.written_ids, truth.ids, strict=True)
    lists = [unused.pop(written if written in unused else name, []) for written, name in spellings]
    if missing := [name for name, guesses in zip(truth.ids, lists, strict=True) if not guesses]:
        log.warning(
            f"{submission.name}: no row for {counted(len(missing), 'molecule')}, scored 0: {examples(missing)}"
        )
    if unused:
        near = near_ids(list(unused), missing)
        hint = (
            f"; ids are compared exactly, and only case or spaces are off in {examples(near)}" if near else ""
        )
        log.warning(
            f"{submission.name}: ignored {counted(len(unused), 'id')} not in the truth: {examples(unused)}{hint}"
        )
    return lists


def ranks_of(lists: list[list[str]], truth: Truth, profile: MetricProfile) -> Ints:
    return np.array(first_hits(lists, truth.answers, truth.keys, profile))
