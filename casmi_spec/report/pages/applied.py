from casmi_spec.core.errors import counted
from casmi_spec.policy.apply import Applied
from casmi_spec.report.page import Page, Text
from casmi_spec.report.pages.common import data_notes


def page(result: Applied) -> Page:
    molecules = counted(result.n_molecules, "molecule")
    blocks = [
        Text(
            f"The policy {result.policy} combined the engines' candidates into one list for each of {molecules}.",
            "headline",
        ),
        Text("Before you hand in a submission, check it with `casmi-spec audit --ids`."),
    ]
    if result.expected_mrr is not None:
        blocks.append(
            Text(
                f"By the model's own probabilities, these lists should score a mean reciprocal rank (MRR) of "
                f"{result.expected_mrr:.4f}. A right first guess counts 1, a right second guess 1/2, and so on."
            )
        )
    if result.withheld:
        blocks += [
            Text("The lists are a ranking only, with no probabilities, because:"),
            *(Text(f"- {reason}") for reason in result.withheld),
            Text(
                "To get probabilities, run `casmi-spec fit` on molecules with known answers that were measured and "
                "searched as these were."
            ),
        ]
    if result.n_fallback:
        fallback = counted(result.n_fallback, "molecule")
        blocks.append(
            Text(f"{fallback} had no candidate, and got a placeholder guess that keeps the row valid.")
        )
    if result.flagged:
        flagged = counted(len(result.flagged), "molecule")
        blocks.append(
            Text(f"The policy flagged {flagged} for a second search. `--flagged` writes their ids.")
        )
    if result.idle_rules:
        blocks.append(
            Text(f"These rules of the policy had nothing to act on: {', '.join(result.idle_rules)}.", "note")
        )
    return Page.of("Applied policy", [*blocks, *data_notes(result.data)])
