"""What an audit can find."""

from typing import Literal

from pydantic import Field

from casmi_spec.core.errors import CheckFailedError
from casmi_spec.core.results import Record, Result

Severity = Literal["error", "warning"]

# Codes are stable: programs match on them. docs/audit.md is tested against this table.
CODES: dict[str, Severity] = {
    "wrong-encoding": "error",
    "unclosed-quote": "error",
    "extra-fields": "error",
    "missing-column": "error",
    "no-rows": "error",
    "null-cell": "error",
    "repeated-id": "error",
    "no-guesses": "error",
    "too-many-guesses": "error",
    "missing-id": "error",
    "unknown-id": "error",
    "invalid-smiles": "warning",
    "oversized-guess": "warning",
    "no-inchi": "warning",
    "duplicate-guess": "warning",
    "joined-guesses": "warning",
    "text-after-space": "warning",
    "salt-or-mixture": "warning",
    "unused-slots": "warning",
    "placeholder-row": "warning",
    "unstable-key": "warning",
    "mass-mismatch": "warning",
}


class Finding(Record):
    code: str
    severity: Severity = Field(
        description="The contest rejects a file with an error; a warning wastes score."
    )
    molecule_id: str | None
    slot: int | None = Field(description="From 1.")
    line: int | None = Field(description="From 1, the header included.")
    message: str
    remedy: str
    smiles: str | None = Field(description="The guess concerned.")
    same_as: str | None = Field(description="For a duplicate, the earlier guess.")

    def where(self, file: str) -> str:
        place = f"{file}:{self.line}" if self.line else file
        return " ".join(filter(None, (place, self.molecule_id, f"slot {self.slot}" if self.slot else None)))


_EVERY_FIELD = set(Finding.model_fields)


def finding(
    code: str,
    message: str,
    remedy: str,
    line: int | None = None,
    molecule_id: str | None = None,
    slot: int | None = None,
    smiles: str | None = None,
    same_as: str | None = None,
) -> Finding:
    made = Finding(
        code=code,
        severity=CODES[code],
        molecule_id=molecule_id,
        slot=slot,
        line=line,
        message=message,
        remedy=remedy,
        smiles=smiles,
        same_as=same_as,
    )
    # pydantic gives each finding its own set of these names, which is more than half of a long audit's memory.
    object.__setattr__(made, "__pydantic_fields_set__", _EVERY_FIELD)
    return made


class Change(Record):
    action: str
    molecule_id: str | None = None
    smiles: str | None = None


class Repair(Record):
    path: str
    changes: list[Change]


class Audit(Result):
    file: str
    accepted: bool = Field(description="Whether the contest would accept the file: there is no error.")
    passed: bool = Field(description="Accepted, and under `strict` also free of warnings.")
    n_rows: int
    findings: list[Finding]
    repair: Repair | None = None


class SubmissionRejectedError(CheckFailedError):
    """The contest would reject the submission, so it has no score. `audit` says why."""

    def __init__(self, audit: Audit) -> None:
        first = audit.findings[0]
        more = f" (and {len(audit.findings) - 1:,} more errors)" if len(audit.findings) > 1 else ""
        super().__init__(
            f"{first.where(audit.file)}: {first.code}: {first.message}; {first.remedy}{more}", audit
        )
        self.audit = audit
