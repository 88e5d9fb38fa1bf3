from casmi_spec.core.errors import counted
from casmi_spec.policy.apply import Applied
from casmi_spec.report.page import Page, Text
from casmi_spec.report.pages.common import data_notes


def page(result: Applied) -> Page:
    lines = [f"Fallback rows, for molecules with no candidate: {result.n_fallback:,}"]
    if result.expected_mrr is not None:
        lines.append(f"Expected MRR, by the model's own probabilities: {result.expected_mrr:.4f}")
    if result.flagged:
        lines.append(f"Flagged: {counted(len(result.flagged), 'molecule')}")
    headline = Text(f"Applied {result.policy} to {counted(result.n_molecules, 'molecule')}", "headline")
    return Page.of("Applied policy", [*data_notes(result.data), headline, *map(Text, lines)])
