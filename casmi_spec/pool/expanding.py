"""`pool expand`: one-step analogues of known structures, and what they reach at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from casmi_spec.chem import lookup
from casmi_spec.chem.release import sign
from casmi_spec.chem.task import Task
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Ints, Mask, group_any, run_starts
from casmi_spec.core.errors import InputError, counted, examples
from casmi_spec.core.files import PathLike, refuse_overwrite
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.core.results import Interval, Record, Result
from casmi_spec.metric.resampling import interval
from casmi_spec.pool.answers import hits, is_answer, read_mask, without
from casmi_spec.pool.operators import SHIPPED, Operator, load_operators
from casmi_spec.pool.output import PoolSize, candidates_table
from casmi_spec.pool.sources import StructureSources, open_tables, paths_of
from casmi_spec.pool.structures import Matched, Structures
from casmi_spec.pool.windows import Ids, Windows, require_room, spans
from casmi_spec.tables.arrow import Coded, from_numpy, from_texts, take
from casmi_spec.tables.identity import pairs
from casmi_spec.tables.molecules import read_molecules
from casmi_spec.tables.read import Source
from casmi_spec.tables.truth import read_truth
from casmi_spec.tables.write import write_table

CHANNEL = "analog"
_FLAT = Task("stereo-free SMILES", "casmi_spec.chem.reactions:flat_smiles_of", 3e-4)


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
    output: str
    ppm: float
    floor_mda: float
    n_molecules: int
    n_masked: int = Field(description="Rows in a window, or that could be parents, that the mask removed.")
    known: PoolSize = Field(description="The pools that `build` gives.")
    expanded: PoolSize = Field(description="Those pools with the analogues.")
    overall: Yield
    reach_ci: Interval | None = Field(description="95%, by resampling true structures.")
    coverage_before: float | None
    coverage_after: float | None
    operators: dict[str, OperatorYield]


@dataclass(frozen=True)
class _Routes:
    """Each way from a parent to a product in a molecule's window."""

    molecule: Ints
    operator: Ints
    parent: Ints
    product: Coded
    reacted: list[Ints]
    """For each operator, the distinct stereo-free parents."""


def expand(
    structures: StructureSources,
    molecules: Source,
    output: PathLike,
    *,
    ids: Ids | None = None,
    truth: Source | None = None,
    mask: Source | None = None,
    operators: PathLike | None = None,
    only: str | Sequence[str] = (),
    ppm: float = defaults.MASS_PPM,
    floor_mda: float = defaults.MASS_FLOOR_MDA,
    seed: int = defaults.SEED,
    metric: str = DEFAULT_METRIC,
) -> PoolExpansion:
    """Write the analogues that fall in each molecule's window. The truth is only measured against."""
    profile = profile_named(metric)
    signature = sign(profile, seed=None if truth is None else seed)
    chosen = load_operators(operators).chosen([only] if isinstance(only, str) else only)
    tables = open_tables(structures, profile)
    refuse_overwrite([output], [*paths_of(tables), molecules, ids, truth, mask, operators or SHIPPED])
    windows, masked = Windows.of(read_molecules(molecules), ids, ppm, floor_mda), read_mask(mask)
    answers, n_molecules = None if truth is None else read_truth(truth, profile), len(windows.ids)
    if answers and (absent := sorted(set(windows.ids).difference(answers.ids))):
        raise InputError(
            f"{answers.molecules.name}: has no answer for {counted(len(absent), 'molecule')}: {examples(absent)}; "
            "give this table as --ids too, to expand only the molecules that it has"
        )
    shifts = np.array([operator.shift for operator in chosen])
    found, n_masked = without(
        Structures.within(tables, windows.ranges([0.0, *shifts]), profile), masked, profile
    )
    known = Matched.of(found, *windows.matches(found.mass), profile)
    routes = _routes(found, windows, chosen)

    # One numbering for products and known structures: equal for the same molecule and stereo-free SMILES.
    both = Coded.joined([routes.product, _flat(known.rows.smiles)])
    forms, form = np.unique(
        pairs(np.append(routes.molecule, known.molecule), both.codes), return_inverse=True
    )
    made, listed = np.split(form, [len(routes.molecule)])
    new = ~np.isin(made, listed)
    order = np.flatnonzero(new)[
        np.lexsort((found.smiles.codes[routes.parent[new]], routes.operator[new], made[new]))
    ]
    first = order[run_starts(made[order])]
    columns = {
        "parent": found.smiles.rows(routes.parent[first]).column(),
        "operator": take(from_texts([operator.name for operator in chosen]), routes.operator[first]),
        "n_routes": from_numpy(np.bincount(made)[made[first]]),
    }
    mass = found.mass[routes.parent[first]] + shifts[routes.operator[first]]
    table = candidates_table(
        windows, routes.molecule[first], routes.product.rows(first), mass, CHANNEL, columns
    )

    reached = covered = None
    if answers:
        right = is_answer(windows.ids, routes.molecule, routes.product, None, answers, profile)
        reached = np.zeros((len(chosen), n_molecules), dtype=bool)
        reached[routes.operator[right], routes.molecule[right]] = True
        covered = group_any(known.owner, hits(known, windows.ids, answers, profile), n_molecules)
    write_table(table, output)

    def yield_of(used: Ints) -> Yield:
        own = np.isin(routes.operator, used)
        n_known, n_analogues = len(known.speaker), len(np.unique(made[own & new]))
        return Yield(
            n_parents=len(np.unique(np.concatenate([routes.reacted[at] for at in used]))),
            n_analogues=n_analogues,
            dilution=1 + n_analogues / n_known if n_known else None,
            known_reach=_share(known.having(group_any(made, own, len(forms))[listed])),
            reach=None if reached is None else _share(reached[used].any(axis=0)),
        )

    sizes = np.bincount(known.owner, minlength=n_molecules)
    reach_ci = coverage_after = None
    if answers and reached is not None and covered is not None:
        group = answers.groups()[np.isin(answers.ids, windows.ids)]
        reach_ci, coverage_after = (
            interval(reached.any(axis=0) * 1.0, group, seed),
            _share(covered | reached.any(axis=0)),
        )
    return PoolExpansion(
        signature=signature,
        output=str(output),
        ppm=ppm,
        floor_mda=floor_mda,
        n_molecules=n_molecules,
        n_masked=n_masked,
        known=PoolSize.of(sizes),
        expanded=PoolSize.of(sizes + np.bincount(routes.molecule[first], minlength=n_molecules)),
        overall=yield_of(np.arange(len(chosen))),
        reach_ci=reach_ci,
        coverage_before=None if covered is None else _share(covered),
        coverage_after=coverage_after,
        operators={
            operator.name: OperatorYield(
                **dict(yield_of(np.array([at]))),
                shift=operator.shift,
                sole_reach=None if reached is None else _share(reached[at] & (reached.sum(axis=0) == 1)),
            )
            for at, operator in enumerate(chosen)
        },
    )


def _share(holds: Mask) -> float | None:
    return float(holds.mean()) if len(holds) else None


def _flat(smiles: Coded) -> Coded:
    used = smiles.sorted()
    flat = lookup.compute(_FLAT, used.distinct())
    return used.renamed(from_texts([flat[text] for text in used.distinct()]))


def products(parents: Sequence[str], operator: Operator) -> list[list[str]]:
    """The products of each stereo-free parent."""
    task = Task(
        operator.name, "casmi_spec.chem.reactions:products_of", 2e-3, (operator.reaction, operator.shift)
    )
    made = lookup.compute(task, parents)
    return [made[parent].split() for parent in parents]


def _routes(found: Structures, windows: Windows, operators: Sequence[Operator]) -> _Routes:
    flat = _flat(found.smiles)
    columns, made, reacted, total = [], [], [], 0
    for at, operator in enumerate(operators):
        molecule, row = windows.matches(found.mass + operator.shift)
        # Stereoisomers are one parent, and the first spelling speaks for them.
        order = np.lexsort((found.smiles.codes[row], flat.codes[row], molecule))
        order = order[run_starts(molecule[order], flat.codes[row[order]])]
        molecule, row = molecule[order], row[order]
        parents, parent = np.unique(flat.codes[row], return_inverse=True)
        lists = products(take(flat.values, parents).to_pylist(), operator)
        ends = np.cumsum([0, *map(len, lists)])
        route, product = spans(ends[parent], ends[parent + 1])
        require_room(total := total + len(route))
        columns.append(np.stack([molecule[route], np.full(len(route), at), row[route]]))
        made.append(Coded.of(from_texts([text for texts in lists for text in texts])).rows(product))
        reacted.append(parents)
    molecule, number, row = np.concatenate(columns, axis=1)
    return _Routes(molecule, number, row, Coded.joined(made), reacted)
