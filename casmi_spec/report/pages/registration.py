from casmi_spec.evaluation.registration import Registration
from casmi_spec.report.page import Page, PageTable, Text


def page(result: Registration) -> Page:
    plan = f"The best {result.picks} by {result.criterion}, on holdout {result.holdout}"
    return Page.of(
        "Registration",
        [
            Text(f"Registered at {result.registered_at}", "headline"),
            Text(f"{plan}, with a rescue fraction of {result.rescue_fraction:g}."),
            PageTable("", ["policy", "digest"], [(policy.name, policy.digest) for policy in result.policies]),
        ],
    )
