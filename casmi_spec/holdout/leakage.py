"""`holdout leaks`: which molecules of a holdout does a training table already hold, or nearly?"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from casmi_spec.chem.mces import require_mces
from casmi_spec.chem.neighbours import NeighbourSearch, SearchEffort
from casmi_spec.chem.release import sign
from casmi_spec.chem.scaffold import NO_RING, scaffolds
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.profiles import DEFAULT_METRIC, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.holdout.structures import read_holdout, read_structures
from casmi_spec.holdout.twins import twins_between
from casmi_spec.io.read import Source

Kind = Literal["twin", "neighbour", "timed-out"]
_SUREST_FIRST: tuple[Kind, ...] = ("twin", "neighbour", "timed-out")


class Leak(Record):
    molecule_id: str = Field(description="The SMILES, if the holdout has no ids.")
    smiles: str
    kind: Kind = Field(description="`timed-out` is a possible neighbour, and counts as a leak.")
    train_smiles: str = Field(description="One training structure that shows it; there may be nearer ones.")
    mces_at_most: float | None = Field(description="For a neighbour: the distance is this or less.")


class Leaks(Result):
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


def leaks(
    holdout: Source,
    train: Source,
    mces: float | None = None,
    *,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
    metric: str = DEFAULT_METRIC,
) -> Leaks:
    """Find the holdout molecules with a twin in `train` or, given `mces`, a structure less than that away.

    Either table may be just `smiles`. A structure that cannot be read is an error.
    """
    profile = profile_named(metric)
    signature = sign(profile)
    if mces is not None:
        require_mces(mces, solver_seconds)
    held, trained = read_holdout(holdout), read_structures(train, "train")
    ours, theirs = held.texts, trained.texts
    scaffold = scaffolds(ours)
    held.require_readable(np.array([bool(scaffold[text]) for text in ours]))
    our_side, their_side = twins_between(ours, theirs, profile)
    held.require_readable(our_side.readable)
    scaffold |= scaffolds(theirs)
    readable = their_side.readable & np.array([bool(scaffold[text]) for text in theirs])
    n_unreadable = trained.check_readable(readable, skip_unreadable)

    spelling = dict(zip(their_side.shared_key[::-1], theirs[::-1], strict=True))
    found: dict[str, tuple[Kind, str, float | None]] = {
        text: ("twin", spelling[key], None)
        for text, key in zip(ours, our_side.shared_key, strict=True)
        if key
    }
    effort = None
    if mces is not None:
        twinless = sorted(
            {text for texts in held.answers.values() if found.keys().isdisjoint(texts) for text in texts}
        )
        search = NeighbourSearch([*theirs, *twinless], mces, solver_seconds)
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
            kind, witness, distance = found[text]
            listed.append(
                Leak(
                    molecule_id=molecule, smiles=text, kind=kind, train_smiles=witness, mces_at_most=distance
                )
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
    )
