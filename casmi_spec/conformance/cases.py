"""The cases in fixtures/conformance, and what it means to pass one."""

import json
from typing import Literal

from pydantic import Field

from casmi_spec.core.files import bundled
from casmi_spec.core.results import Record

# Lets a program print six decimals. No two verdicts on a case are nearly that close.
TOLERANCE = 1e-6


class Case(Record):
    name: str
    reason: str = Field(description="The rule that decides it.")
    confirmed: bool = Field(description="Whether the official scorer gave this verdict, or only the rules.")
    detects: list[str] = Field(description="The mistakes of mistakes.json that make a program fail it.")


class KeyCase(Case):
    """One line of keys.jsonl."""

    smiles: str
    key: str = Field(pattern="^([A-Z]{14})?$", description="Empty if it has none.")


class ExpectedScore(Record):
    mrr: float = Field(ge=0, le=1)


class Rejected(Record):
    rejected: str = Field(description="The code that `audit` gives the submission.")


class BadTruth(Record):
    bad_truth: Literal[True]


class ScoreCase(Case):
    """One line of scores.jsonl. `truth` and `submission` are whole files, to be saved as UTF-8 unchanged."""

    truth: str
    submission: str
    expect: ExpectedScore | Rejected | BadTruth

    @property
    def mrr(self) -> float | None:
        """None where a scorer must refuse to give a score."""
        return self.expect.mrr if isinstance(self.expect, ExpectedScore) else None


def same_score(first: float | None, second: float | None) -> bool:
    """None stands for a refusal."""
    return first is second if first is None or second is None else abs(first - second) <= TOLERANCE


def _text(name: str) -> str:
    return bundled(f"fixtures/conformance/{name}").read_text("utf-8")


def key_cases() -> list[KeyCase]:
    return [KeyCase.model_validate_json(line) for line in _text("keys.jsonl").splitlines()]


def score_cases() -> list[ScoreCase]:
    return [ScoreCase.model_validate_json(line) for line in _text("scores.jsonl").splitlines()]


def known_mistakes() -> dict[str, str]:
    """What to do about each."""
    return dict(json.loads(_text("mistakes.json")))
