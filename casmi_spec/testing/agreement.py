"""Assertions that another project's key function or scorer agrees with ours."""

from collections.abc import Callable, Iterable
from pathlib import Path

from casmi_spec.auditor.findings import SubmissionRejectedError
from casmi_spec.chem import lookup
from casmi_spec.conformance.cases import key_cases, same_score, score_cases
from casmi_spec.conformance.run import case_files
from casmi_spec.conformance.verdict import Answer, Verdict, described, judge_keys, judge_scores
from casmi_spec.core.errors import InputError, clipped
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.data.submission import SubmissionSource, read_submission
from casmi_spec.evaluation.score import score
from casmi_spec.io.csv_text import csv_text
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
from casmi_spec.io.source import Source
from casmi_spec.testing.failure import failure

__tracebackhide__ = True

KeyFunction = Callable[[str], str | None]
Scorer = Callable[[Path, Path], float]


def assert_key_agrees(
    key: KeyFunction, smiles: str | Iterable[str] | None = None, *, metric: str = DEFAULT_METRIC
) -> None:
    """Assert that another implementation of the key gives our keys.

    Args:
        key: A function from a SMILES to its key, or to None or "" where it has none.
        smiles: The structures to try. The default is the conformance cases.
        metric: The metric profile.
    """
    if smiles is None:
        _require_cases_for(metric)
        cases = key_cases()
        return _require(judge_keys(cases, [_their_key(key, case.smiles) for case in cases]))
    texts = [smiles] if isinstance(smiles, str) else list(dict.fromkeys(smiles))
    if not texts:
        raise InputError("there are no SMILES to compare on; give some, or None for the conformance cases")
    ours = lookup.keys(texts, profile_named(metric))
    wrong = [
        f"{text}: expected {ours[text] or 'no key'}, got {theirs or 'no key'}"
        for text in texts
        if (theirs := _their_key(key, text)) != ours[text]
    ]
    if wrong:
        raise failure(f"the key differs for {len(wrong):,} of {len(texts):,} SMILES", wrong)
    return None


def assert_scorer_agrees(
    scorer: Scorer,
    submission: SubmissionSource | None = None,
    truth: Source | None = None,
    *,
    metric: str = DEFAULT_METRIC,
) -> None:
    """Assert that another scorer gives our MRR, and raises an error where we reject the file.

    Args:
        scorer: A function from the paths of a submission and a truth, both CSV, to the MRR.
        submission: The submission to try. With none, each conformance case is tried.
        truth: Its answers.
        metric: The metric profile.
    """
    if submission is None and truth is None:
        _require_cases_for(metric)
        cases = score_cases()
        return _require(judge_scores(cases, [_their_score(scorer, c.submission, c.truth) for c in cases]))
    if submission is None or truth is None:
        raise InputError("give both a submission and a truth, or neither for the conformance cases")
    read = read_submission(submission)
    if read.encoding_error:
        raise read.encoding_error
    try:
        ours = Answer(score(read, truth, metric=metric).mrr)
    except SubmissionRejectedError as error:
        ours = Answer(None, str(error))
    truth_text = _as_csv(truth)
    theirs = _their_score(scorer, read.text, truth_text)
    if not (theirs.is_readable and same_score(ours.mrr, theirs.mrr)):
        raise failure(
            f"the scorer differs: expected {described(ours)}, got {described(theirs)}",
            (f"submission: {clipped(read.text, 600)!r}", f"truth: {clipped(truth_text, 600)!r}"),
        )
    return None


def _their_key(key: KeyFunction, smiles: str) -> str:
    try:
        return str(key(smiles) or "")
    except Exception as error:
        return f"raised {error!r}"


def _their_score(scorer: Scorer, submission: str, truth: str) -> Answer:
    with case_files(submission, truth) as paths:
        try:
            returned = scorer(*paths)
        except (Exception, SystemExit) as error:
            return Answer(None, f"raised {error!r}")
    try:
        return Answer(float(returned))
    except (TypeError, ValueError):
        return Answer(None, f"returned {returned!r}", is_readable=False)


def _as_csv(truth: Source) -> str:
    data = read_table(truth, Layout(("molecule_id", "smiles")), "truth").data
    return csv_text([data.column_names, *(row.values() for row in data.to_pylist())])


def _require_cases_for(metric: str) -> None:
    if metric != DEFAULT_METRIC:
        raise InputError(f"the conformance cases are for {DEFAULT_METRIC}; for {metric}, give your own input")


def _require(verdict: Verdict) -> None:
    if not verdict.passed:
        raise failure(verdict.headline, [*verdict.likely_mistakes, *verdict.failures])
