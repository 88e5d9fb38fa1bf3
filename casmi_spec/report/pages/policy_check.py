from casmi_spec.core.errors import counted
from casmi_spec.policy.check import PolicyCheck
from casmi_spec.report.page import Page, Text


def page(result: PolicyCheck) -> Page:
    headline = (
        f"The policy is {'valid' if result.valid else 'INVALID'}; {counted(len(result.findings), 'finding')}."
    )
    findings = [
        Text("  ".join(filter(None, (each.code, each.rule, each.message)))) for each in result.findings
    ]
    return Page.of("Policy check", [Text(headline, "good" if result.passed else "error"), *findings])
