from casmi_spec.core.errors import counted
from casmi_spec.report.page import Block, Grid, Page, Text, span
from casmi_spec.studies.score import Score


def page(result: Score) -> Page:
    headline = f"MRR@{result.cutoff} {result.mrr:.4f} (95% interval {span(result.ci)})"
    blocks: list[Block] = [
        Text(f"{headline} on {counted(result.n_molecules, 'molecule')}", "headline"),
        Grid(
            "",
            ["", "share", "95% interval"],
            [
                *((f"hit@{k}", hit.rate, span(hit.ci)) for k, hit in result.hit_at.items()),
                (f"recall@{result.cutoff}", result.recall, ""),
            ],
        ),
        Grid("Ranks", ["molecule_id", "rank"], list((result.ranks or {}).items())),
    ]
    return Page.of("Score", blocks)
