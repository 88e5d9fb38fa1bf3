"""`score`: what does this submission get?"""

from typing import Literal, get_args

import numpy as np
from pydantic import Field

from casmi_spec.auditor.audit import accepted_submission
from casmi_spec.auditor.errors import near_ids
from casmi_spec.chem.release import sign
from casmi_spec.compute.values import remembering
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Ints
from casmi_spec.core.errors import InputError, counted, examples, log, suggestion
from casmi_spec.core.profiles import (
    DEFAULT_METRIC,
    MetricProfile,
    MetricSource,
    profile_named,
)
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.data.submission import Submission, SubmissionSource
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.evaluation.nearness import Mean, Nearness, TopK, hits_within, measures_of
from casmi_spec.io.source import Source
from casmi_spec.metric.fast import first_hits
from casmi_spec.metric.terms import reciprocal
from casmi_spec.stats.sample import Sample

Resampled = Literal["structures", "rows"]
_MOST_CONFIDENCE = 0.9999


class HitRate(Record):
    rate: float
    ci: Interval


class Score(Result):
    mrr: float
    ci: Interval = Field(description="For the MRR, by resampling.")
    confidence: float = Field(description="The level of every interval.")
    resampled: Resampled = Field(description="What the intervals treat as one independent draw.")
    recall: float
    cutoff: int
    hit_at: dict[int, HitRate]
    n_molecules: int
    n_missing: int = Field(description="Molecules of the truth with no row; each scores 0.")
    n_unknown: int = Field(description="Rows whose id is not in the truth; they are ignored.")
    ranks: dict[str, int | None] | None = Field(description="By id, on request; null for a miss.")
    de_novo: dict[int, TopK] | None = Field(description="By k, on request.")
    mces_at_1: Mean | None = Field(description="The MCES distance of the first guess, on request.")


@remembering()
def score(
    submission: SubmissionSource,
    truth: Source,
    *,
    ranks: bool = False,
    de_novo: bool = False,
    mces: bool = False,
    mces_at_1: bool = False,
    confidence: float = 0.95,
    resample: Resampled = "structures",
    seed: int = defaults.SEED,
    metric: MetricSource = DEFAULT_METRIC,
) -> Score:
    """Score a submission exactly as the contest does.

    Args:
        submission: A CSV file or a table with `molecule_id` and `smiles`, or a mapping from each id to its guesses.
        truth: A table with the answer for each molecule, in `molecule_id` and `smiles`.
        ranks: Also give the rank of each molecule's answer.
        de_novo: Also give MassSpecGym's top-k accuracy and Tanimoto similarity.
        mces: Also give those, the top-k MCES distance and MCES@1. It is slow, and needs the `mces` extra.
        mces_at_1: Also give the MCES distance of the first guess alone, which MassSpecGym reports for retrieval.
        confidence: The level of every interval. MassSpecGym's paper uses 0.999.
        resample: What an interval treats as one independent draw. With "structures", molecules that share an
            answer are drawn together. With "rows", each row of the truth is drawn alone, as MassSpecGym does.
        seed: Sets the resampling, and so moves only the intervals.
        metric: The name of a metric profile, or a YAML file that declares one.

    Raises:
        SubmissionRejectedError: The contest would reject the file, so it has no score.
    """
    profile = profile_named(metric)
    _check_intervals(confidence, resample)
    measures = measures_of(profile) if de_novo or mces or mces_at_1 else None
    signature = sign(profile, seed=seed)
    accepted = accepted_submission(submission, profile)
    answers = read_truth(truth, profile)
    lists = lists_for(accepted, answers)
    rank = ranks_of(lists, answers, profile)
    if not rank.any():
        log.warning(
            f"{accepted.name}: no guess is right; `casmi-spec audit` shows whether the guesses can be read"
        )
    sample = Sample.of(answers.groups() if resample == "structures" else np.arange(len(rank)))
    hits = {k: hits_within(rank, k) for k in profile.hit_at}
    ci, *hit_cis = sample.intervals([reciprocal(rank), *hits.values()], seed, confidence)
    near = Nearness(lists, answers.answers, measures, sample, seed, confidence) if measures else None
    n_listed = sum(map(bool, lists))
    return Score(
        signature=signature,
        mrr=sample.mean(reciprocal(rank)),
        ci=ci,
        confidence=confidence,
        resampled=resample,
        recall=np.count_nonzero(rank) / len(rank),
        cutoff=profile.cutoff,
        hit_at={k: HitRate(rate=sample.mean(hits[k]), ci=own) for k, own in zip(hits, hit_cis, strict=True)},
        n_molecules=len(rank),
        n_missing=len(rank) - n_listed,
        n_unknown=len(accepted.entries) - n_listed,
        ranks=ranks_by_id(answers.ids, rank) if ranks else None,
        de_novo=near.top_k(rank, mces) if near and (de_novo or mces) else None,
        mces_at_1=near.mces_at_1() if near and (mces_at_1 or mces) else None,
    )


def _check_intervals(confidence: float, resample: str) -> None:
    if not 0.5 <= confidence <= _MOST_CONFIDENCE:
        raise InputError(
            f"the confidence is {confidence:g}; give a share from 0.5 to {_MOST_CONFIDENCE}, such as 0.95"
        )
    if resample not in get_args(Resampled):
        raise InputError(f"cannot resample {resample!r}; {suggestion(resample, get_args(Resampled))}")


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
