from casmi_spec.chem.neighbours import SearchEffort
from casmi_spec.core.errors import counted
from casmi_spec.holdout.leakage import Leaks
from casmi_spec.report.page import Block, Gallery, Number, Page, PageTable, StructurePair, Text

_LEAKS_LISTED = 50
_LEAKS_DRAWN = 12


def effort_note(effort: SearchEffort) -> Text:
    return Text(
        f"Of {counted(effort.counts, 'pair')}, {effort.bracket:,} needed tight bounds and {effort.solver:,} the "
        f"solver; {effort.timed_out:,} timed out, which counts as near.",
        "warning" if effort.timed_out else "note",
    )


def page(result: Leaks) -> Page:
    molecules = counted(result.n_molecules, "holdout molecule")
    against = counted(result.n_train_structures, "training structure")
    counts = [("a twin", result.n_twins)]
    if result.mces is not None:
        counts += [(f"else a neighbour below MCES {result.mces:g}", result.n_neighbours)]
        counts += [("else a time-out (a possible neighbour)", result.n_timed_out)]
    blocks: list[Block] = [
        Text(f"No leak between {molecules} and {against}", "good")
        if result.passed
        else Text(f"Leaking: {result.n_leaking:,} of {molecules}, against {against}", "error"),
        PageTable(
            "", ["with", "molecules"], [*counts, ("a shared scaffold (no leak)", result.n_sharing_scaffold)]
        ),
        PageTable(
            "Leaks",
            ["molecule_id", "kind", "MCES at most", "in the training table"],
            [
                (
                    leak.molecule_id,
                    leak.kind,
                    None if leak.mces_at_most is None else Number(f"{leak.mces_at_most:g}"),
                    leak.train_smiles,
                )
                for leak in result.leaks[:_LEAKS_LISTED]
            ],
        ),
        Gallery(
            "Leaks",
            [
                StructurePair(
                    f"{leak.molecule_id}: {leak.kind}", ("holdout", "train"), (leak.smiles, leak.train_smiles)
                )
                for leak in result.leaks[:_LEAKS_DRAWN]
            ],
        ),
    ]
    if result.n_leaking > _LEAKS_LISTED:
        blocks.append(Text(f"These are the first {_LEAKS_LISTED}; --json lists all.", "note"))
    if result.n_unreadable_rows:
        blocks.append(
            Text(f"Not checked: {counted(result.n_unreadable_rows, 'unreadable training row')}.", "warning")
        )
    blocks.append(
        effort_note(result.effort)
        if result.effort
        else Text("Neighbours were not sought; add --mces 10.", "note")
    )
    return Page.of("Leaks", blocks)
