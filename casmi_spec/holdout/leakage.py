"""`holdout leaks`: which molecules of a holdout does a training table already hold, or nearly?"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.chem.mces import require_mces
from casmi_spec.chem.neighbours import SearchEffort
from casmi_spec.chem.release import sign
from casmi_spec.chem.scaffold import NO_RING, scaffolds
from casmi_spec.chem.twins import twins_between
from casmi_spec.compute.values import remembering
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.holdout.near import ParentSearch
from casmi_spec.holdout.structures import read_holdout, read_structures
from casmi_spec.io.source import Source

Kind = Literal["twin", "neighbour", "timed-out"]
_SUREST_FIRST: tuple[Kind, ...] = ("twin", "neighbour", "timed-out")


class Leak(Record):
    molecule_id: str = Field(description="The SMILES, if the holdout has no ids.")
    smiles: str
    kind: Kind = Field(description="`timed-out` is a possible neighbour, and counts as a leak.")
    train_smiles: str = Field(description="One training structure that shows it; there may be nearer ones.")
    mces_at_most: float | None = Field(description="For a neighbour: the distance is this or less.")


class Leaks(Result):
    """The holdout molecules that a training table holds, or nearly holds. Its table is `leaks`."""

    passed: bool
    n_molecules: int
    n_leaking: int = Field(description="Holdout molecules with a twin, a neighbour or a time-out.")
    n_twins: int
    n_neighbours: int = Field(description="Among those with no twin.")
    n_timed_out: int
    n_sharing_scaffold: int = Field(description="Reported only; this is no leak.")
    n_train_rows: int
    n_train_structures: int = Field(description="Distinct SMILES.")
    n_unreadable_rows: int = Field(description="Training rows that were skipped on request, and not checked.")
    mces: float | None
    effort: SearchEffort | None
    leaks: list[Leak] = Field(description="One for each leaking molecule, by id.")
    shared_scaffolds: dict[str, str] = Field(description="The scaffold, by molecule id.")


@remembering()
def leaks(
    holdout: Source,
    train: Source,
    mces: float | None = None,
    *,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
    metric: MetricSource = DEFAULT_METRIC,
) -> Leaks:
    """Find the holdout molecules that have a twin or a near neighbour in a training table.

    A twin has the same key, or is a salt, hydrate, charge form or labelled form of the same compound.

    Args:
        holdout: The held-out molecules. A column `smiles` is enough.
        train: The training table or spectral library, as a table or an MGF or MSP file.
        mces: A training structure that is less than this MCES distance away is a leak too.
        skip_unreadable: Leave out the training rows whose structure cannot be read, instead of stopping.
        solver_seconds: A pair that takes the MCES solver longer than this counts as near.
        metric: The metric profile whose key decides which structures are the same.
    """
    profile = profile_named(metric)
    signature = sign(profile)
    if mces is not None:
        require_mces(mces, solver_seconds)
    held, trained = read_holdout(holdout), read_structures(train, "train")
    ours, theirs = held.texts, trained.texts
    scaffold = scaffolds(ours)
    held.require_readable(np.array([bool(scaffold[text]) for text in ours]))
    twins = twins_between(ours, theirs, profile)
    held.require_readable(twins.ours_readable)
    scaffold |= scaffolds(theirs)
    readable = twins.theirs_readable & np.array([bool(scaffold[text]) for text in theirs])
    n_unreadable = trained.check_readable(readable, skip_unreadable)

    found: dict[str, tuple[Kind, str, float | None]] = {}
    for one, other in zip(twins.ours.tolist(), twins.theirs.tolist(), strict=True):
        found.setdefault(ours[one], ("twin", theirs[other], None))
    effort = None
    if mces is not None:
        twinless = sorted(
            {text for texts in held.answers.values() if found.keys().isdisjoint(texts) for text in texts}
        )
        search = ParentSearch([*theirs, *twinless], mces, solver_seconds)
        links = search.one_each(len(theirs) + np.arange(len(twinless)), np.flatnonzero(readable))
        for one, other, at_most in links.values():
            found[twinless[one - len(theirs)]] = (
                ("timed-out", theirs[other], None)
                if math.isnan(at_most)
                else ("neighbour", theirs[other], at_most)
            )
        effort = search.effort

    listed = []
    for molecule, texts in held.answers.items():
        if leaking := [text for text in texts if text in found]:
            text = min(leaking, key=lambda text: _SUREST_FIRST.index(found[text][0]))
            kind, shown, distance = found[text]
            listed.append(
                Leak(molecule_id=molecule, smiles=text, kind=kind, train_smiles=shown, mces_at_most=distance)
            )
    seen = {scaffold[text] for text in theirs} - {NO_RING}
    shared = {
        name: scaffold[text]
        for name, texts in held.answers.items()
        for text in texts
        if scaffold[text] in seen
    }
    kinds = [leak.kind for leak in listed]
    return Leaks(
        signature=signature,
        passed=not listed,
        n_molecules=len(held.answers),
        n_leaking=len(listed),
        n_twins=kinds.count("twin"),
        n_neighbours=kinds.count("neighbour"),
        n_timed_out=kinds.count("timed-out"),
        n_sharing_scaffold=len(shared),
        n_train_rows=len(trained.table),
        n_train_structures=len(theirs),
        n_unreadable_rows=n_unreadable,
        mces=mces,
        effort=effort,
        leaks=listed,
        shared_scaffolds=shared,
    ).carrying(leaks=lambda: {name: [getattr(leak, name) for leak in listed] for name in Leak.model_fields})
