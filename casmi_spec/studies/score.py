"""`score`: what does this submission get?"""

import numpy as np
from pydantic import Field

from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Ints
from casmi_spec.core.errors import counted, examples, log
from casmi_spec.core.profiles import DEFAULT_METRIC, Profile, profile_named
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.metric.fast import first_hits
from casmi_spec.metric.resampling import interval
from casmi_spec.metric.terms import exact_mean, reciprocal
from casmi_spec.tables.read import Source
from casmi_spec.tables.submission import Submission, SubmissionSource
from casmi_spec.tables.truth import Truth, read_truth


class HitRate(Record):
    rate: float
    ci: Interval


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


def score(
    submission: SubmissionSource,
    truth: Source,
    *,
    ranks: bool = False,
    seed: int = defaults.SEED,
    metric: str = DEFAULT_METRIC,
) -> Score:
    """Score a submission exactly as the contest does. Raises SubmissionRejectedError where it would not."""
    profile = profile_named(metric)
    signature = sign(profile, seed=seed)
    accepted = accepted_submission(submission, profile)
    answers = read_truth(truth, profile)
    lists = lists_for(accepted, answers)
    rank, group = ranks_of(lists, answers, profile), answers.groups()
    hits = {k: ((rank > 0) & (rank <= k)) * 1.0 for k in profile.hit_at}
    n_listed = sum(map(bool, lists))
    return Score(
        signature=signature,
        mrr=exact_mean(reciprocal(rank)),
        ci=interval(reciprocal(rank), group, seed),
        recall=np.count_nonzero(rank) / len(rank),
        cutoff=profile.cutoff,
        hit_at={k: HitRate(rate=exact_mean(hit), ci=interval(hit, group, seed)) for k, hit in hits.items()},
        n_molecules=len(rank),
        n_missing=len(rank) - n_listed,
        n_unknown=len(accepted.entries) - n_listed,
        ranks=ranks_by_id(answers.ids, rank) if ranks else None,
    )


def ranks_by_id(ids: list[str], rank: Ints) -> dict[str, int | None]:
    return {name: found or None for name, found in zip(ids, rank.tolist(), strict=True)}


def lists_for(submission: Submission, truth: Truth) -> list[list[str]]:
    """The guesses for each molecule of the truth, with a warning for ids that only one side has."""
    unused = submission.lists()
    lists = [
        unused.pop(written if written in unused else name, [])
        for written, name in zip(truth.written_ids, truth.ids, strict=True)
    ]
    if missing := [name for name, guesses in zip(truth.ids, lists, strict=True) if not guesses]:
        log.warning(
            f"{submission.name}: no row for {counted(len(missing), 'molecule')}, scored 0: {examples(missing)}"
        )
    if unused:
        log.warning(
            f"{submission.name}: ignored {counted(len(unused), 'id')} not in the truth: {examples(unused)}"
        )
    return lists


def ranks_of(lists: list[list[str]], truth: Truth, profile: Profile) -> Ints:
    return np.array(first_hits(lists, truth.answers, truth.keys, profile))
