"""`baseline`: from spectra to a candidates table, or to the three tables of the three-mask protocol."""

from pathlib import Path

from casmi_spec.baselines.result import Baseline, BaselineRun
from casmi_spec.chem.release import sign
from casmi_spec.compute.values import remembering
from casmi_spec.core import defaults
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, refuse_overwrite, writing
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.data.candidates import CandidateSources, sources_of
from casmi_spec.data.spectra_files import require_ms_entropy
from casmi_spec.io.source import Source
from casmi_spec.io.write import require_writable, write_table
from casmi_spec.pool.sources import StructureSources, open_tables, paths_of
from casmi_spec.pool.windows import Ids, require_widths

_FILES = {
    "class1": "class1.parquet",
    "class2": "class2.parquet",
    "class3": "class3.parquet",
    "truth": "truth.csv",
}


@remembering()
def baseline(
    spectra: Source,
    output: PathLike | None = None,
    *,
    library: Source | None = None,
    structures: StructureSources | None = None,
    candidates: CandidateSources | None = None,
    expand: bool = False,
    ids: Ids | None = None,
    three_classes: Source | None = None,
    external_queries: bool = False,
    mces: float | None = None,
    adduct: str | None = None,
    ppm: float = defaults.MASS_PPM,
    floor_mda: float = defaults.MASS_FLOOR_MDA,
    budget: int = defaults.FRAGMENT_BUDGET,
    metric: MetricSource = DEFAULT_METRIC,
) -> Baseline:
    """Score candidates for MS/MS spectra with the baseline channels. This needs the extra `spectra`.

    Args:
        spectra: The queries, as an MGF or MSP file or a table in the contest's columns.
        output: Where to write the candidates; with `three_classes`, a folder. Without a path, take the tables
            from the result with `to_frame`.
        library: Reference spectra with their structures, in the same formats. They give the channels `library`,
            `neighbours` and `analog`.
        structures: Tables with a column `smiles`, or indexes of them. Those in a molecule's mass window are its
            candidates.
        candidates: Instead of `structures`, another engine's lists to score. Only their structures are read.
        expand: Also score the one-step analogues of `structures`.
        ids: Expand only these molecules, given as a table or a list. All others are still searched and scored.
        three_classes: A truth table. The channels are then run under the mask of each novelty class.
        external_queries: With `three_classes`, says that the queries need not be in the library.
        mces: With `three_classes`, also hide every structure less than this MCES distance from an answer.
        adduct: The adduct of queries that name none. By default, each of the contest's adducts of their ion mode
            is tried.
        ppm: The half-width of the mass window, in parts per million of the precursor.
        floor_mda: The least half-width of the window, in mDa.
        budget: The most pieces that the fragmenter makes for one molecule, over all its candidates.
        metric: The metric profile whose key decides what the masks hide.
    """
    profile = profile_named(metric)
    signature = sign(profile)
    no_pool, no_lists, unmasked = structures is None, candidates is None, three_classes is None
    for is_wrong, message in (
        (
            library is None and no_pool and no_lists,
            "nothing to search; give --library, --structures or --candidates",
        ),
        (not no_pool and not no_lists, "give --structures or --candidates, not both"),
        (expand and no_pool, "--expand makes analogues of known structures; give those with --structures"),
        (ids is not None and not expand, "--ids limits the expansion; add --expand, or leave --ids out"),
        (
            not unmasked and (library is None or (no_pool and no_lists)),
            "--three-classes needs --library, and also --structures or --candidates",
        ),
        (
            unmasked and (external_queries or mces is not None),
            "--external-queries and --mces shape the masks; add --three-classes, or leave them out",
        ),
        (budget < 1, f"the budget is {budget}; give a number of pieces from 1"),
    ):
        if is_wrong:
            raise InputError(message)
    require_widths(ppm, floor_mda)
    require_ms_entropy()
    # These import ms_entropy.
    from casmi_spec.baselines.proposals import GivenLists, WindowLists
    from casmi_spec.baselines.queries import read_queries
    from casmi_spec.baselines.runs import searched

    tables = [] if structures is None else open_tables(structures, profile)
    targets = _targets(
        output, unmasked, [spectra, library, *paths_of(tables), *sources_of(candidates), ids, three_classes]
    )
    queries, plan = read_queries(spectra, adduct), None
    if three_classes is not None and library is not None:
        from casmi_spec.baselines.masking import masks_for

        queries, plan = masks_for(queries, three_classes, library, mces, external_queries, profile)
    lists: GivenLists | WindowLists = GivenLists({})
    if candidates is not None:
        lists = GivenLists.of(candidates, queries)
    elif tables:
        lists = WindowLists.of(tables, queries, expand, ids, (ppm, floor_mda), profile)
    runs, index = searched(queries, library, lists, plan, (ppm, floor_mda), budget)

    named = dict(zip(["candidates"] if plan is None else list(_FILES)[:3], runs, strict=True))
    made = {name: run.table for name, run in named.items()} | ({"truth": plan.truth} if plan else {})
    for name, target in targets.items():
        write_table(made[name], target)
    return Baseline(
        signature=signature,
        output=None if output is None else str(output),
        paths=[str(target) for target in targets.values()],
        n_molecules=len(queries.molecules),
        queries=queries.counts,
        n_without_adduct=queries.n_without_adduct,
        library=index,
        ppm=ppm,
        floor_mda=floor_mda,
        budget=budget,
        mces=mces,
        runs={name: BaselineRun.of(run.table, run.cut_off) for name, run in named.items()},
    ).carrying(**made)


def _targets(output: PathLike | None, is_one_table: bool, inputs: list[object]) -> dict[str, Path]:
    """The file for each table, checked before the work."""
    if output is None:
        return {}
    if is_one_table:
        require_writable(output)
        targets = {"candidates": Path(output)}
    else:
        with writing(output):
            Path(output).mkdir(exist_ok=True)
        targets = {name: Path(output, file) for name, file in _FILES.items()}
    refuse_overwrite(targets.values(), inputs)
    return targets
