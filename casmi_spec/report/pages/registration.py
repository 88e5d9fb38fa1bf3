from casmi_spec.evaluation.registration import Registration
from casmi_spec.report.page import Page, PageTable, Text


def page(result: Registration) -> Page:
    policies = [(policy.name, policy.digest) for policy in result.policies]
    flagged = f"up to {result.rescue_fraction * 100:g}%" if result.rescue_fraction else "none"
    return Page.of(
        "Registration",
        [
            Text(f"The plan was registered at {result.registered_at}.", "headline"),
            Text(
                "Commit the file now, because its own timestamp proves nothing. Later, give it to "
                "`casmi-spec compare --registration`, which fails on any departure from it."
            ),
            Text(
                f"The plan is to pick {result.picks} of these policies by the criterion `{result.criterion}`, on the "
                f"holdout whose digest is {result.holdout}. A policy may flag {flagged} of the molecules for a "
                "second search."
            ),
            PageTable("", ["policy", "digest"], policies, name="policies"),
            Text("A digest is a short code that changes whenever a policy or a holdout does.", "note"),
        ],
    )
