"""Assertions on a submission. Each returns the result that it judged."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from casmi_spec.auditor.audit import audit
from casmi_spec.auditor.findings import CODES, Audit, Finding, SubmissionRejectedError
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.profiles import DEFAULT_METRIC
from casmi_spec.data.submission import SubmissionSource
from casmi_spec.evaluation.score import Score, score
from casmi_spec.io.source import Source
from casmi_spec.testing.failure import failure

# Read by pytest, which then shows the caller's line and not ours.
__tracebackhide__ = True
_ROUNDING = 1e-12


def assert_valid_submission(
    submission: SubmissionSource,
    ids: Any = None,
    *,
    strict: bool = False,
    allow: Collection[str] = (),
    metric: str = DEFAULT_METRIC,
) -> Audit:
    """Assert that the contest would accept a submission, and return its audit.

    Args:
        submission: A submission, as a file, a table or a dict of lists.
        ids: A table of the ids that it must have, no more and no fewer.
        strict: Also fail on a warning.
        allow: The codes of warnings that `strict` lets pass.
        metric: The metric profile.
    """
    warnings = [code for code, severity in CODES.items() if severity == "warning"]
    for code in allow:
        if code not in warnings:
            raise InputError(f"allow has {code!r}, which is no warning's code; {suggestion(code, warnings)}")
    result = audit(submission, ids, metric=metric)
    found = [
        each for each in result.findings if each.severity == "error" or (strict and each.code not in allow)
    ]
    if found:
        raise _audit_failure(result, found)
    return result


def assert_scores_at_least(
    submission: SubmissionSource, truth: Source, minimum: float, *, metric: str = DEFAULT_METRIC
) -> Score:
    """Assert that a submission's MRR reaches a minimum, and return its score.

    Args:
        submission: A submission, as a file, a table or a dict of lists.
        truth: The answers.
        minimum: The least MRR that passes.
        metric: The metric profile.
    """
    result = _scored(submission, truth, metric)
    if not result.mrr >= minimum - _ROUNDING:
        worst_first = sorted((result.ranks or {}).items(), key=lambda item: _worth(item[1]))
        raise failure(
            f"MRR@{result.cutoff} is {result.mrr:.6g}, below {minimum:.6g}: of {result.n_molecules:,} molecules, "
            f"{result.n_missing:,} have no row, and recall is {result.recall:.4f}",
            (f"{molecule}: {_place(rank)}" for molecule, rank in worst_first if rank != 1),
        )
    return result


def assert_no_worse_than(
    submission: SubmissionSource,
    baseline: SubmissionSource,
    truth: Source,
    *,
    tolerance: float = 0.0,
    metric: str = DEFAULT_METRIC,
) -> Score:
    """Assert that a submission scores about as well as another or better, and return its score.

    Args:
        submission: A submission, as a file, a table or a dict of lists.
        baseline: The submission to compare it with.
        truth: The answers.
        tolerance: How far its MRR may fall below the baseline's.
        metric: The metric profile.
    """
    result = _scored(submission, truth, metric)
    base = _scored(baseline, truth, metric, "the baseline has no score. ")
    if not result.mrr >= base.mrr - tolerance - _ROUNDING:
        now, before = result.ranks or {}, base.ranks or {}
        gain = {molecule: _worth(now[molecule]) - _worth(before[molecule]) for molecule in now}
        worse = sorted((molecule for molecule in gain if gain[molecule] < 0), key=gain.__getitem__)
        raise failure(
            f"MRR@{result.cutoff} is {result.mrr:.6g}, below the baseline's {base.mrr:.6g} by more than "
            f"{tolerance:g}: {len(worse):,} worse, {sum(each > 0 for each in gain.values()):,} better",
            (f"{molecule}: {_place(before[molecule])}, now {_place(now[molecule])}" for molecule in worse),
        )
    return result


def _scored(submission: SubmissionSource, truth: Source, metric: str, preface: str = "") -> Score:
    try:
        return score(submission, truth, ranks=True, metric=metric)
    except SubmissionRejectedError as error:
        raise _audit_failure(error.audit, error.audit.findings, preface) from None


def _audit_failure(result: Audit, findings: list[Finding], preface: str = "") -> AssertionError:
    tally = ", ".join(f"{count:,} {code}" for code, count in Counter(each.code for each in findings).items())
    return failure(
        f"{preface}{result.file} {'wastes score' if result.accepted else 'would be rejected'}: {tally}",
        (f"{each.where(result.file)}  {each.code}  {each.message}; {each.remedy}" for each in findings),
    )


def _worth(rank: int | None) -> float:
    return 1 / rank if rank else 0.0


def _place(rank: int | None) -> str:
    return f"rank {rank}" if rank else "a miss"
