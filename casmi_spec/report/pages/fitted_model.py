from casmi_spec.core.errors import counted
from casmi_spec.policy.model import FittedModel
from casmi_spec.report.page import Page, Text


def page(result: FittedModel) -> Page:
    data = " of the bundled, simulated example" if result.simulated_example else ""
    return Page.of(
        "Fitted model",
        [
            Text(
                f"Fitted {result.policy.name} on {counted(result.n_molecules, 'molecule')}{data}", "headline"
            ),
            Text(f"Channels: {', '.join(result.channels)}"),
        ],
    )
