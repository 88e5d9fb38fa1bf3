from collections.abc import Iterator

from casmi_spec.core.errors import counted
from casmi_spec.holdout.resemblance import Resemblance
from casmi_spec.holdout.splitting import Split
from casmi_spec.report.page import Block, Page, PageTable, Text
from casmi_spec.report.pages.leaks import effort_notes


def page(result: Split) -> Page:
    shared = {"key": "compound", "scaffold": "ring scaffold"}.get(result.by)
    shared = shared or f"neighbours at an MCES distance below {result.mces:g}"
    others = f"{result.n_with_other_spectra:,}" if result.n_with_other_spectra else "none"
    stratified = list(result.folds[0].imbalance)
    blocks: list[Block] = [
        Text(
            f"Divided {counted(result.n_molecules, 'compound')} into {len(result.folds)} parts, called folds, "
            f"that share no {shared}.",
            "headline",
        ),
        Text(
            f"The holdout, which is set aside for testing, is {counted(result.n_queries, 'row')} of "
            f"{counted(result.n_holdout_molecules, 'compound')} from fold {result.holdout_fold}. For {others} of these "
            "compounds, the table has another spectrum that a library search could find. To hide the "
            "holdout from your engines, give it and the whole table to `casmi-spec holdout masks`."
        ),
        PageTable(
            "",
            ["fold", "compounds", "rows", *(f"imbalance of {column}" for column in stratified)],
            [(fold.fold, fold.n_molecules, fold.n_rows, *fold.imbalance.values()) for fold in result.folds],
            name="sizes",
        ),
    ]
    if stratified:
        meaning = (
            "Imbalance is the share of a fold's rows that would need another value to match the whole table."
        )
        blocks.append(Text(meaning, "note"))
    if result.largest_group > 1:
        groups, largest = counted(result.n_groups, "group"), counted(result.largest_group, "compound")
        blocks.append(
            Text(f"Related compounds stay together in {groups}, of which the largest has {largest}.")
        )
    if result.resemblance:
        blocks += _resemblance(result.resemblance)
    if result.n_unreadable_rows:
        rows = counted(result.n_unreadable_rows, "row")
        blocks.append(Text(f"The split left out {rows} whose structure cannot be read.", "warning"))
    if result.effort:
        blocks += effort_notes(result.effort)
    return Page.of("Split", blocks)


def _resemblance(like: Resemblance) -> Iterator[Block]:
    yield PageTable(
        f"Resemblance to the holdout profile {like.profile}",
        ["trait", "wanted", "share of the fold", "share of the holdout"],
        [(trait.name, trait.wanted, trait.in_fold, trait.in_holdout) for trait in like.traits],
        name="resemblance",
    )
    measured = all(trait.in_holdout is not None for trait in like.traits)
    yield Text(
        f"{like.molecules_matching:,} of the {like.molecules_wanted:,} wanted molecules have every measured trait.",
        "good" if measured and like.molecules_matching == like.molecules_wanted else "warning",
    )
    spectra = "{0} to {2} queries, with a median of {1:g}".format
    wanted = f" The holdout profile asks for {spectra(*like.spectra_wanted)}." if like.spectra_wanted else ""
    yield Text(f"A molecule has {spectra(*like.spectra)}.{wanted}")
