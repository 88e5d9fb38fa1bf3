from collections.abc import Iterator

from casmi_spec.core.errors import counted
from casmi_spec.holdout.resemblance import Resemblance
from casmi_spec.holdout.splitting import Split
from casmi_spec.report.page import Block, Page, PageTable, Text
from casmi_spec.report.pages.leaks import effort_note


def page(result: Split) -> Page:
    by = result.by if result.mces is None else f"MCES {result.mces:g}"
    blocks: list[Block] = [
        Text(f"{counted(result.n_molecules, 'structure')} in {len(result.folds)} folds, by {by}", "headline"),
        Text(
            f"{counted(result.n_groups, 'group')}; the largest has {counted(result.largest_group, 'structure')}."
        ),
        PageTable(
            "",
            [
                "fold",
                "structures",
                "rows",
                *(f"imbalance of {column}" for column in result.folds[0].imbalance),
            ],
            [(fold.fold, fold.n_molecules, fold.n_rows, *fold.imbalance.values()) for fold in result.folds],
        ),
        Text(
            f"The holdout is {counted(result.n_queries, 'row')} of "
            f"{counted(result.n_holdout_molecules, 'structure')}, from fold {result.holdout_fold}."
        ),
    ]
    if result.resemblance:
        blocks += _resemblance(result.resemblance)
    if result.n_unreadable_rows:
        blocks.append(Text(f"Left out: {counted(result.n_unreadable_rows, 'unreadable row')}.", "warning"))
    if result.effort:
        blocks.append(effort_note(result.effort))
    return Page.of("Split", [*blocks, Text(f"Wrote {', '.join(result.outputs)}.", "note")])


def _resemblance(like: Resemblance) -> Iterator[Block]:
    yield PageTable(
        f"Resemblance to {like.profile}",
        ["trait", "wanted", "share of the fold", "share of the holdout"],
        [(trait.name, trait.wanted, trait.in_fold, trait.in_holdout) for trait in like.traits],
    )
    whole = like.molecules_matching == like.molecules_wanted and all(
        t.in_holdout is not None for t in like.traits
    )
    yield Text(
        f"Molecules with every measured trait: {like.molecules_matching:,} of the {like.molecules_wanted:,} wanted.",
        "good" if whole else "warning",
    )
    spectra = "{0} to {2}, median {1:g}".format
    wanted = f" (wanted: {spectra(*like.spectra_wanted)})" if like.spectra_wanted else ""
    yield Text(f"Spectra a molecule: {spectra(*like.spectra)}{wanted}.")
