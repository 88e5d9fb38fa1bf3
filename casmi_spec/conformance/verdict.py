"""Judging a program's answers, and naming the mistake that would explain the wrong ones."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from casmi_spec.conformance.cases import Case, KeyCase, Rejected, ScoreCase, known_mistakes, same_score
from casmi_spec.core.errors import clipped
from casmi_spec.core.results import Record


class Answer(NamedTuple):
    """What a scorer did: an MRR, or else a refusal and its words."""

    mrr: float | None
    words: str = ""
    is_readable: bool = True
    """False where there is no MRR because the output held no number."""


class Failure(Record):
    case: str
    expected: str
    got: str
    reason: str
    confirmed: bool = Field(description="Whether the official scorer gave the expected verdict.")

    def __str__(self) -> str:
        return f"{self.case}: expected {self.expected}, got {self.got}. {self.reason}"


class Mistake(Record):
    name: str
    remedy: str

    def __str__(self) -> str:
        return f"likely mistake {self.name}: {self.remedy}"


class Verdict(Record):
    kind: Literal["key", "score"]
    n_cases: int
    failures: list[Failure]
    likely_mistakes: list[Mistake]
    problem: str | None = Field(None, description="Why the program could not be judged, such as a time-out.")

    @property
    def passed(self) -> bool:
        return not self.failures and not self.problem

    @property
    def headline(self) -> str:
        tally = f"{self.n_cases - len(self.failures)} of {self.n_cases} cases pass"
        return f"{self.kind}: {self.problem or tally}"


def judge_keys(cases: Sequence[KeyCase], keys: Sequence[str]) -> Verdict:
    wrong = [
        (case, f"{case.key or 'no key'} for {clipped(case.smiles)}", repr(clipped(key)) if key else "no key")
        for case, key in zip(cases, keys, strict=True)
        if key != case.key
    ]
    return _verdict("key", cases, wrong)


def judge_scores(cases: Sequence[ScoreCase], answers: Sequence[Answer]) -> Verdict:
    wrong = [
        (case, _expected(case), described(answer))
        for case, answer in zip(cases, answers, strict=True)
        if not (same_score(case.mrr, answer.mrr) and answer.is_readable)
    ]
    return _verdict("score", cases, wrong)


def described(answer: Answer) -> str:
    if answer.mrr is not None:
        return f"{answer.mrr:.6g}"
    return f"{'a refusal' if answer.is_readable else 'no number'} ({clipped(answer.words, 120)})"


def _expected(case: ScoreCase) -> str:
    cause = case.expect.rejected if isinstance(case.expect, Rejected) else "the truth is unusable"
    return described(Answer(case.mrr, cause))


def _verdict(
    kind: Literal["key", "score"], cases: Sequence[Case], wrong: Sequence[tuple[Case, str, str]]
) -> Verdict:
    failures = [
        Failure(case=case.name, expected=expected, got=got, reason=case.reason, confirmed=case.confirmed)
        for case, expected, got in wrong
    ]
    mistakes = _likely_mistakes(cases, {failure.case for failure in failures})
    return Verdict(kind=kind, n_cases=len(cases), failures=failures, likely_mistakes=mistakes)


def _likely_mistakes(cases: Sequence[Case], failed: set[str]) -> list[Mistake]:
    """The fewest mistakes, each failing all the cases that it would, that explain the failures."""
    plain = {case.name for case in cases if not case.detects}
    if 2 * len(plain & failed) > len(plain):
        # A program that is wrong everywhere fits every mistake.
        return []
    remedy = known_mistakes()
    would_fail = {name: {case.name for case in cases if name in case.detects} for name in remedy}
    likely, unexplained = [], set(failed)
    for name in sorted(remedy, key=lambda name: -len(would_fail[name])):
        if would_fail[name] <= failed and would_fail[name] & unexplained:
            likely.append(Mistake(name=name, remedy=remedy[name]))
            unexplained -= would_fail[name]
    return likely
