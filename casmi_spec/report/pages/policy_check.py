from casmi_spec.core.errors import counted
from casmi_spec.policy.check import PolicyCheck
from casmi_spec.report.page import Page, PageTable, Text


def page(result: PolicyCheck) -> Page:
    found = counted(len(result.findings), "finding")
    if not result.valid:
        headline = f"The policy is INVALID, with {found}. It cannot be used until they are mended."
    elif result.findings:
        headline = f"The policy is valid, but has {found}. Read them before you rely on it."
    else:
        headline = "The policy is valid, and has no findings."
    rows = [(each.code, each.rule or "", each.message) for each in result.findings]
    table = PageTable("", ["code", "rule", "finding"], rows, name="findings")
    return Page.of("Policy check", [Text(headline, "good" if result.passed else "error"), table])
