from casmi_spec.chem.neighbours import SearchEffort
from casmi_spec.core.errors import counted
from casmi_spec.holdout.leakage import Leaks
from casmi_spec.report.page import Block, Gallery, Page, PageTable, StructurePair, Text, number
from casmi_spec.report.pages.common import MCES_NOTE

_LEAKS_LISTED = 50
_LEAKS_DRAWN = 12
TWIN = "A twin is the same compound, also as a tautomer, stereoisomer, salt, hydrate, ion or labelled form."


def timed_out_note(count: int) -> list[Block]:
    if not count:
        return []
    advice = "They count as near, to be safe; raise --solver-seconds to settle them."
    return [
        Text(f"The solver ran out of time on {counted(count, 'pair')} of structures. {advice}", "warning")
    ]


def effort_notes(effort: SearchEffort) -> list[Block]:
    compared = f"Of {counted(effort.counts, 'pair')} compared, {effort.solver:,} needed the exact solver."
    return [Text(f"{MCES_NOTE} {compared}", "note"), *timed_out_note(effort.timed_out)]


def _verdict(result: Leaks) -> list[Block]:
    molecules = counted(result.n_molecules, "holdout molecule")
    against = counted(result.n_train_structures, "training structure")
    if result.passed:
        return [Text(f"No leak was found between {molecules} and {against}.", "good")]
    return [
        Text(f"The {against} give away the answer for {result.n_leaking:,} of {molecules}.", "error"),
        Text(
            "That is a leak: a score on these molecules would flatter anything trained on this table. Remove "
            "them from the holdout, or hide their rows with `casmi-spec holdout masks` and train again."
        ),
    ]


def page(result: Leaks) -> Page:
    counts = [("a twin", result.n_twins)]
    if result.mces is not None:
        counts.append(
            (f"no twin, but a neighbour at an MCES distance below {result.mces:g}", result.n_neighbours)
        )
        counts.append(("neither, but a possible neighbour that was not settled in time", result.n_timed_out))
    counts.append(("the same ring scaffold, which is no leak", result.n_sharing_scaffold))
    blocks = [
        *_verdict(result),
        PageTable("", ["the training table holds", "holdout molecules"], counts, name="counts"),
        Text(TWIN, "note"),
        PageTable(
            "Leaks",
            ["molecule_id", "kind", "MCES at most", "in the training table"],
            [
                (leak.molecule_id, leak.kind, number(leak.mces_at_most, "g") or "", leak.train_smiles)
                for leak in result.leaks[:_LEAKS_LISTED]
            ],
            name="first_leaks",
        ),
        Gallery(
            "The first leaks, drawn",
            [
                StructurePair(
                    f"{leak.molecule_id}: {leak.kind}",
                    ("holdout", "training"),
                    (leak.smiles, leak.train_smiles),
                )
                for leak in result.leaks[:_LEAKS_DRAWN]
            ],
        ),
    ]
    if result.n_leaking > _LEAKS_LISTED:
        blocks.append(Text(f"These are the first {_LEAKS_LISTED} leaks; --json lists them all.", "note"))
    if result.n_unreadable_rows:
        rows = counted(result.n_unreadable_rows, "training row")
        blocks.append(Text(f"The check left out {rows} whose structure cannot be read.", "warning"))
    if result.effort:
        blocks += effort_notes(result.effort)
    else:
        blocks.append(Text("Close analogues were not looked for; add --mces 10 to find them too.", "note"))
    return Page.of("Leaks", blocks)
