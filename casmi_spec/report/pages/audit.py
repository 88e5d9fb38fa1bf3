from collections import Counter
from collections.abc import Iterator

from casmi_spec.auditor.findings import Audit, Finding
from casmi_spec.core.errors import counted
from casmi_spec.report.page import Block, Gallery, Page, PageTable, StructurePair, Text

_EXAMPLES = 3
_DUPLICATES_DRAWN = 8


def page(result: Audit) -> Page:
    return Page.of(f"Audit of {result.file}", _blocks(result))


def _blocks(result: Audit) -> Iterator[Block]:
    counts = Counter(finding.severity for finding in result.findings)
    verdict = (
        "accepted" if result.passed else "accepted, but fails --strict" if result.accepted else "REJECTED"
    )
    tally = f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}"
    yield Text(
        f"{result.file}: {verdict}. {counted(result.n_rows, 'row')}, {tally}.",
        "good" if result.passed else "error",
    )
    by_code: dict[str, list[Finding]] = {}
    for finding in result.findings:
        by_code.setdefault(finding.code, []).append(finding)
    for code, findings in by_code.items():
        yield Text(f"{findings[0].severity} {code} ({len(findings):,})", findings[0].severity)
        lines = [
            f"  {each.where(result.file)}  {each.message}; {each.remedy}" for each in findings[:_EXAMPLES]
        ]
        more = [f"  and {len(findings) - _EXAMPLES:,} more (--json lists all)"] * (len(findings) > _EXAMPLES)
        yield Text("\n".join(lines + more), terminal_only=True)
        rows = [(each.line, each.molecule_id, each.slot, each.message, each.remedy) for each in findings]
        yield PageTable(f"Every {code}", ["line", "molecule", "slot", "finding", "remedy"], rows, folded=True)
    if result.repair:
        changes = Counter(change.action for change in result.repair.changes)
        yield Text(f"Wrote {result.repair.path}{'' if changes else ', with nothing to change'}.", "good")
        yield PageTable("What was changed", ["change", "times"], changes.most_common())
    pairs = [
        StructurePair(
            f"{each.molecule_id}: {each.message}",
            ("earlier", f"slot {each.slot}"),
            (each.same_as, each.smiles),
        )
        for each in result.findings
        if each.same_as and each.smiles and each.same_as != each.smiles
    ]
    yield Gallery("Duplicates", pairs[:_DUPLICATES_DRAWN])
