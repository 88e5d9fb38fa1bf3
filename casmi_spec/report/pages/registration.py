from casmi_spec.report.page import Grid, Page, Text
from casmi_spec.studies.registration import Registration


def page(result: Registration) -> Page:
    plan = f"The best {result.picks} by {result.criterion}, on holdout {result.holdout}"
    return Page.of(
        "Registration",
        [
            Text(f"Registered at {result.registered_at}", "headline"),
            Text(f"{plan}, with a rescue fraction of {result.rescue_fraction:g}."),
            Grid("", ["policy", "digest"], [(policy.name, policy.digest) for policy in result.policies]),
        ],
    )
