from collections import Counter
from collections.abc import Iterator
from itertools import islice

from casmi_spec.auditor.findings import Audit, Finding
from casmi_spec.core.errors import clipped, counted
from casmi_spec.report.page import Block, Gallery, Page, PageTable, StructurePair, Text

_EXAMPLES = 3
_LISTED = 100
_DUPLICATES_DRAWN = 8
_LONGEST_DRAWN = 200


def page(result: Audit) -> Page:
    by_code: dict[str, list[Finding]] = {}
    for finding in result.findings:
        by_code.setdefault(finding.code, []).append(finding)
    blocks = [*_verdict(result), _counts(by_code), *_repair(result)]
    for findings in by_code.values():
        blocks += _listed(findings, result.file)
    return Page.of(f"Audit of {result.file}", [*blocks, _duplicates(by_code.get("duplicate-guess", []))])


def _verdict(result: Audit) -> Iterator[Block]:
    counts = Counter(finding.severity for finding in result.findings)
    verdict = (
        "accepted" if result.passed else "accepted, but fails --strict" if result.accepted else "REJECTED"
    )
    yield Text(
        f"{result.file}: {verdict}. It has {counted(result.n_rows, 'row')}, with {counted(counts['error'], 'error')} "
        f"and {counted(counts['warning'], 'warning')}.",
        "good" if result.passed else "error",
    )
    if not result.findings:
        yield Text("There is nothing to mend.")
        return
    step = (
        f"Use the repaired copy, {result.repair.path}; the findings below are those of the original."
        if result.repair
        else "Add `--fix fixed.csv` to write a copy with what can be mended safely, or follow the remedies below."
    )
    yield Text(
        f"The contest rejects a file that has an error. A warning only marks where score may be lost. {step}"
    )
    if any(finding.slot for finding in result.findings):
        yield Text(
            "A slot is a guess's place in its list. A key is the code by which the contest tells structures apart, "
            "so two guesses with the same key count as one structure.",
            "note",
        )


def _counts(by_code: dict[str, list[Finding]]) -> PageTable:
    rows = [
        (code, found[0].severity, len(found), len({each.molecule_id for each in found} - {None}))
        for code, found in by_code.items()
    ]
    return PageTable(
        "What was found", ["code", "severity", "findings", "molecules"], rows, folded=True, name="counts"
    )


def _repair(result: Audit) -> Iterator[Block]:
    if result.repair:
        changes = Counter(change.action for change in result.repair.changes)
        if not changes:
            yield Text(f"Nothing was changed in the copy, {result.repair.path}.")
        yield PageTable(
            "What was changed in the copy", ["change", "times"], changes.most_common(), name="changes"
        )


def _listed(findings: list[Finding], file: str) -> Iterator[Block]:
    code, severity = findings[0].code, findings[0].severity
    yield Text(f"{severity} {code} ({len(findings):,})", severity)
    lines = [f"  {each.where(file)}  {each.message}; {each.remedy}" for each in findings[:_EXAMPLES]]
    if len(findings) > _EXAMPLES:
        lines.append(f"  and {len(findings) - _EXAMPLES:,} more (--json lists all)")
    yield Text("\n".join(lines), terminal_only=True)
    yield PageTable(
        "Where, and what to do",
        ["line", "molecule", "slot", "finding", "remedy"],
        [(each.line, each.molecule_id, each.slot, each.message, each.remedy) for each in findings],
        folded=True,
        name=code,
        most_in_html=_LISTED,
    )


def _duplicates(findings: list[Finding]) -> Gallery:
    pairs = (
        StructurePair(
            f"{clipped(each.molecule_id or '')}: {each.message}",
            ("the earlier guess", f"slot {each.slot}"),
            (each.same_as, each.smiles),
        )
        for each in findings
        if each.same_as and each.smiles and each.same_as != each.smiles and len(each.smiles) <= _LONGEST_DRAWN
    )
    return Gallery(
        "Guesses that are written differently but count as one", list(islice(pairs, _DUPLICATES_DRAWN))
    )
