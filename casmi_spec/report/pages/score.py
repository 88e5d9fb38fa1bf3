from casmi_spec.core.errors import counted
from casmi_spec.evaluation.score import Score
from casmi_spec.report.page import Block, Page, PageTable, Text, span


def page(result: Score) -> Page:
    headline = f"MRR@{result.cutoff} {result.mrr:.4f} (95% interval {span(result.ci)})"
    de_novo = result.de_novo or {}
    blocks: list[Block] = [
        Text(f"{headline} on {counted(result.n_molecules, 'molecule')}", "headline"),
        PageTable(
            "",
            ["measure", "value", "95% interval"],
            [
                *((f"hit@{k}", hit.rate, span(hit.ci)) for k, hit in result.hit_at.items()),
                (f"recall@{result.cutoff}", result.recall, ""),
            ],
        ),
        PageTable(
            "De novo: the best of the first k guesses",
            ["", "mean", "95% interval"],
            [
                (f"top-{k} {name}", mean.value, span(mean.ci))
                for k, top in de_novo.items()
                for name, mean in (("accuracy", top.accuracy), ("Tanimoto", top.tanimoto), ("MCES", top.mces))
                if mean
            ],
        ),
        PageTable("Ranks", ["molecule_id", "rank"], list((result.ranks or {}).items())),
    ]
    if timed_out := max((top.n_mces_timed_out for top in de_novo.values()), default=0):
        blocks.append(Text(f"MCES may be too high: {counted(timed_out, 'pair')} timed out.", "warning"))
    return Page.of("Score", blocks)
