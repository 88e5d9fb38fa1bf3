"""`pool expand`: one-step analogues of known structures, and what they reach at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Bools, Ints, group_any
from casmi_spec.core.errors import InputError, counted, examples
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, MetricSource, profile_named
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.data.molecules import read_molecules
from casmi_spec.data.truth import Truth, read_truth
from casmi_spec.io.source import Source
from casmi_spec.io.write import require_writable, write_table
from casmi_spec.pool.analogues import Products
from casmi_spec.pool.answers import hits, is_answer, read_mask, without
from casmi_spec.pool.operators import SHIPPED, load_operators
from casmi_spec.pool.output import PoolCounts
from casmi_spec.pool.routes import Routes
from casmi_spec.pool.sources import StructureSources, open_tables, paths_of
from casmi_spec.pool.structures import Matched, Structures
from casmi_spec.pool.windows import WITHOUT_WINDOW, Ids, Windows
from casmi_spec.stats.sample import Sample


class Yield(Record):
    """What some operators give, and at what cost."""

    n_parents: int = Field(
        description="Distinct structures that could land in a window, and so were reacted."
    )
    n_analogues: int = Field(description="Products that the tables lack, summed over molecules.")
    dilution: float | None = Field(
        description="The pools' size with these analogues over their size without."
    )
    known_reach: float | None = Field(
        description="The share of the windows' known structures that are one step from another. Needs no truth."
    )
    reach: float | None = Field(description="The share of answers that are one step from a known structure.")


class OperatorYield(Yield):
    shift: float
    sole_reach: float | None = Field(description="The share of answers that no other operator reaches.")


class PoolExpansion(Result):
    """What `expand` made, and what it reaches at what cost. Its table is `candidates`."""

    output: str | None
    ppm: float
    floor_mda: float
    n_molecules: int
    without_window: dict[str, str] = Field(description=WITHOUT_WINDOW)
    n_masked: int = Field(
        description="Distinct SMILES, of candidates or possible parents, that the mask removed."
    )
    known: PoolCounts = Field(description="The pools that `build` gives.")
    expanded: PoolCounts = Field(description="Those pools with the analogues.")
    overall: Yield
    reach_ci: Interval | None = Field(description="95%, by resampling true structures.")
    coverage_before: float | None
    coverage_after: float | None
    operators: dict[str, OperatorYield]


def expand(
    structures: StructureSources,
    molecules: Source,
    output: PathLike | None = None,
    *,
    ids: Ids | None = None,
    truth: Source | None = None,
    mask: Source | None = None,
    operators: PathLike | None = None,
    only: str | Sequence[str] = (),
    ppm: float = defaults.MASS_PPM,
    floor_mda: float = defaults.MASS_FLOOR_MDA,
    seed: int = defaults.SEED,
    metric: MetricSource = DEFAULT_METRIC,
) -> PoolExpansion:
    """Make the one-step analogues of known structures that fall in each molecule's mass window.

    Args:
        structures: Tables with a column `smiles`, or indexes of them: one, several, or a mapping from name to table.
        molecules: A table with `molecule_id`, `precursor_mz` and `adduct`. A molecule may have several rows.
        output: Where to write the candidates. Without a path, take them from the result with `to_frame`.
        ids: Only these molecules, as a table or a list. An empty one gives no candidates.
        truth: The answers. They are used to measure reach, and never change the analogues.
        mask: Structures to hide, together with their tautomers, salts, hydrates and charge forms.
        operators: A file of operators to use in place of the shipped ones.
        only: The names of the operators, or sets of operators, to use. By default all are used.
        ppm: The half-width of the mass window, in parts per million of the precursor.
        floor_mda: The least half-width of the window, in mDa.
        seed: Decides the resampling behind the interval of the reach.
        metric: The metric profile whose key decides which structures are the same.
    """
    profile = profile_named(metric)
    signature = sign(profile, seed=None if truth is None else seed)
    chosen = load_operators(operators).chosen([only] if isinstance(only, str) else only)
    require_writable(output)
    tables = open_tables(structures, profile)
    refuse_overwrite([output], [*paths_of(tables), molecules, ids, truth, mask, operators or SHIPPED])
    windows, masked = Windows.of(read_molecules(molecules), ids, ppm, floor_mda), read_mask(mask)
    answers = None if truth is None or not windows.ids else _answers_for(windows.ids, truth, profile)
    ranges = windows.ranges([0.0, *(operator.shift for operator in chosen)])
    found, n_masked = without(Structures.within(tables, ranges, profile), masked, profile)
    known = Matched.of(found, *windows.matches(found.mass), profile)
    made = Products.of(Routes.of(found, windows, chosen), known.molecule, known.rows.smiles, found)
    reach = _Reach.of(made.routes, known, windows.ids, answers, profile, seed) if answers else None
    table = made.table(found, windows, chosen)
    if output is not None:
        write_table(table, output)

    def yield_of(used: Sequence[int]) -> Yield:
        own = np.isin(made.routes.operator, used)
        n_known, n_analogues = len(known.speaker), len(np.unique(made.form[own & made.new]))
        return Yield(
            n_parents=len(np.unique(np.concatenate([made.routes.reacted[at] for at in used]))),
            n_analogues=n_analogues,
            dilution=1 + n_analogues / n_known if n_known else None,
            known_reach=known.having(np.isin(made.known_form, made.form[own])).mean() if n_known else None,
            reach=float(reach.by(own).mean()) if reach else None,
        )

    def sole_reach(at: int) -> float | None:
        own = made.routes.operator == at
        return float((reach.by(own) & ~reach.by(~own)).mean()) if reach else None

    n_molecules = len(windows.ids)
    return PoolExpansion(
        signature=signature,
        output=None if output is None else str(output),
        ppm=ppm,
        floor_mda=floor_mda,
        n_molecules=n_molecules,
        without_window=windows.precursors.unusable,
        n_masked=n_masked,
        known=PoolCounts.of(np.bincount(known.owner, minlength=n_molecules)),
        expanded=PoolCounts.of(
            np.bincount(np.append(known.owner, made.routes.molecule[made.first]), minlength=n_molecules)
        ),
        overall=yield_of(range(len(chosen))),
        reach_ci=reach.ci if reach else None,
        coverage_before=float(reach.covered.mean()) if reach else None,
        coverage_after=float((reach.covered | reach.by(reach.right)).mean()) if reach else None,
        operators={
            operator.name: OperatorYield(
                **dict(yield_of([at])), shift=operator.shift, sole_reach=sole_reach(at)
            )
            for at, operator in enumerate(chosen)
        },
    ).carrying(candidates=table)


def _answers_for(ids: list[str], truth: Source, profile: MetricProfile) -> Truth:
    answers = read_truth(truth, profile)
    if absent := sorted(set(ids).difference(answers.ids)):
        raise InputError(
            f"{answers.molecules.name}: has no answer for {counted(len(absent), 'molecule')}: "
            f"{examples(absent)}; give this table as --ids too, to expand only the molecules that it has"
        )
    return answers


@dataclass(frozen=True)
class _Reach:
    molecule: Ints
    right: Bools
    """The routes that end in their molecule's answer, by key."""
    covered: Bools
    """The molecules whose answer is among the known structures."""
    ci: Interval | None

    @classmethod
    def of(
        cls, routes: Routes, known: Matched, ids: list[str], truth: Truth, profile: MetricProfile, seed: int
    ) -> "_Reach":
        right = is_answer(ids, routes.molecule, routes.product, None, truth, profile)
        covered = group_any(known.owner, hits(known, ids, truth, profile), len(ids))
        reached = group_any(routes.molecule, right, len(ids)).astype(float)
        return cls(
            routes.molecule,
            right,
            covered,
            Sample.of(truth.groups()[np.isin(truth.ids, ids)]).interval(reached, seed),
        )

    def by(self, routes: Bools) -> Bools:
        """The molecules whose answer one of these routes gives."""
        return group_any(self.molecule, self.right & routes, len(self.covered))
