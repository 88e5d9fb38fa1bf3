from casmi_spec.core.errors import counted
from casmi_spec.policy.model import FittedModel
from casmi_spec.report.page import Page, Text


def page(result: FittedModel) -> Page:
    molecules = counted(result.n_molecules, "molecule")
    data = " of the bundled, simulated example" if result.simulated_example else ""
    return Page.of(
        "Fitted model",
        [
            Text(f"The policy {result.policy.name} is fitted on {molecules}{data}.", "headline"),
            Text(
                "Pass the model to `casmi-spec apply` or `casmi-spec annotate` as --model, with results from the same "
                "engines, under the same channel names: "
                f"{', '.join(result.channels)}."
            ),
        ],
    )
