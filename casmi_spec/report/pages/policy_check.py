from casmi_spec.core.errors import counted
from casmi_spec.policy.check import PolicyCheck
from casmi_spec.report.page import Page, Text


def page(result: PolicyCheck) -> Page:
    found = counted(len(result.findings), "finding")
    if not result.valid:
        headline = f"The policy is INVALID, with {found}. It cannot be used until they are mended."
    elif result.findings:
        headline = f"The policy is valid, but has {found}. Read them before you rely on it."
    else:
        headline = "The policy is valid, and has no findings."
    findings = [
        Text("  ".join(filter(None, (each.code, each.rule, each.message)))) for each in result.findings
    ]
    return Page.of("Policy check", [Text(headline, "good" if result.passed else "error"), *findings])
