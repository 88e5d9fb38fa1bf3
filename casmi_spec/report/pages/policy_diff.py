import json

from casmi_spec.policy.diff import PolicyDiff
from casmi_spec.report.page import Page, PageTable, Text


def page(result: PolicyDiff) -> Page:
    rows = [
        (each.path, *(None if value is None else json.dumps(value) for value in (each.first, each.second)))
        for each in result.differences
    ]
    verdict = (
        "do the same." if result.same else "differ. Run `casmi-spec compare` to see which scores better."
    )
    table = PageTable("", ["field", *result.names], rows, name="differences")
    return Page.of("Policy differences", [Text(f"{' and '.join(result.names)} {verdict}", "headline"), table])
