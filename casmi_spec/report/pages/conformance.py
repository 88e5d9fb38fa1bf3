from collections.abc import Iterator

from casmi_spec.conformance.run import Conformance
from casmi_spec.report.page import Block, Page, PageTable, Text

_FAILURES_SHOWN = 8


def page(result: Conformance) -> Page:
    return Page.of("Conformance", _blocks(result))


def _blocks(result: Conformance) -> Iterator[Block]:
    if result.passed:
        yield Text("The program follows the contest's rules in every case.", "headline")
    else:
        yield Text("The program does not pass. Mend the first problem below, and run this again.", "headline")
    for verdict in result.verdicts:
        yield Text(verdict.headline, "good" if verdict.passed else "error")
        yield from (Text(str(mistake), "warning") for mistake in verdict.likely_mistakes)
        yield from (Text(f"  {failure}") for failure in verdict.failures[:_FAILURES_SHOWN])
        if more := len(verdict.failures[_FAILURES_SHOWN:]):
            yield Text(f"  and {more} more (--json lists all)")
    rows = [
        (verdict.kind, each.case, each.expected, each.got, each.reason)
        for verdict in result.verdicts
        for each in verdict.failures
    ]
    columns = ["kind", "case", "expected", "got", "reason"]
    yield PageTable("Every case that fails", columns, rows, folded=True, name="failures")
