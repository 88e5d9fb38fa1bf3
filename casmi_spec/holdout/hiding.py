"""What each novelty class may see of a library and of tables of structures. Nothing is written here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from casmi_spec.chem import lookup
from casmi_spec.chem.mces import require_mces
from casmi_spec.chem.twins import twins_between
from casmi_spec.compute.values import remembering
from casmi_spec.core.arrays import Bools, marked
from casmi_spec.core.defaults import SOLVER_SECONDS
from casmi_spec.core.errors import counted, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.masks import OTHER_SPECTRA
from casmi_spec.holdout.near import ParentSearch
from casmi_spec.holdout.queries import query_rows
from casmi_spec.holdout.structures import Holdout, TableStructures, read_holdout, read_structures
from casmi_spec.io.arrow import from_numpy, from_texts
from casmi_spec.io.source import Source


@dataclass(frozen=True)
class Hidden:
    """Why each of some structures, or each row of a table, is hidden."""

    twin: Bools
    near: Bools
    unreadable: Bools
    n_timed_out: int

    @property
    def any(self) -> Bools:
        return self.twin | self.near | self.unreadable

    def by_row(self, structures: TableStructures) -> "Hidden":
        row = structures.of_row
        return Hidden(self.twin[row], self.near[row], self.unreadable[row], self.n_timed_out)


@dataclass(frozen=True)
class Hider:
    """A holdout, and how far around its molecules to hide."""

    held: Holdout
    profile: MetricProfile
    mces: float | None
    solver_seconds: float

    def twins(self, texts: Sequence[str]) -> tuple[csr_array, Bools]:
        """Which holdout molecule is a twin of which text, and which texts are readable."""
        ours = self.held.texts
        found = twins_between(ours, texts, self.profile)
        links = csr_array((np.ones(len(found.ours)), (found.ours, found.theirs)), (len(ours), len(texts)))
        number = {text: index for index, text in enumerate(ours)}
        pairs = [(at, number[text]) for at, own in enumerate(self.held.answers.values()) for text in own]
        answers = csr_array((np.ones(len(pairs)), np.transpose(pairs)), (len(self.held.answers), len(ours)))
        return csr_array((answers @ links) > 0), found.theirs_readable

    def hidden(self, texts: Sequence[str], check: Callable[[Bools], object] | None = None) -> Hidden:
        """`check` is shown which texts are readable, before the long search for neighbours."""
        links, readable = self.twins(texts)
        twin, near, n_timed_out = marked(links.indices, len(texts)), np.zeros(len(texts), dtype=bool), 0
        ours = self.held.texts
        search = None if self.mces is None else ParentSearch([*texts, *ours], self.mces, self.solver_seconds)
        if search:
            readable = readable & search.readable[: len(texts)]
        if check:
            check(readable)
        if search:
            found = search.one_each(np.flatnonzero(readable & ~twin), len(texts) + np.arange(len(ours)))
            near[list(found)] = True
            n_timed_out = search.effort.timed_out
        return Hidden(twin, near, ~readable, n_timed_out)


@dataclass(frozen=True)
class MaskPlan:
    hider: Hider
    query: Bools
    """For each row of the library, as is `library`."""
    library: Hidden
    truth: pa.Table
    """`molecule_id`, `smiles`, and the number of spectra that class 1 keeps of each molecule."""

    @property
    def visible_class1(self) -> Bools:
        return ~(self.query | self.library.unreadable)

    @property
    def visible_class23(self) -> Bools:
        return ~(self.query | self.library.any)

    def hidden(self, texts: Sequence[str]) -> Bools:
        """Which of these structures class 3 may not see. An unreadable one is hidden."""
        return self.hider.hidden(texts).any


@remembering()
def plan_masks(
    holdout: Source,
    train: Source,
    *,
    profile: MetricProfile,
    mces: float | None = None,
    external_queries: bool = False,
    skip_unreadable: bool = False,
    solver_seconds: float = SOLVER_SECONDS,
) -> MaskPlan:
    """Decide what `holdout.masks` hides of the library `train`."""
    if mces is not None:
        require_mces(mces, solver_seconds)
    held = read_holdout(holdout)
    outline = lookup.outlines(held.texts)
    held.require_readable(np.array([outline[text].status == "ok" for text in held.texts]))
    hider = Hider(held, profile, mces, solver_seconds)
    spectra = read_structures(train, "train", optional=["spectrum_id"])
    links, _ = hider.twins(spectra.texts)
    twin = marked(links.indices, len(spectra.texts))[spectra.of_row]
    in_library = np.diff(links.indptr) > 0
    query = query_rows(held, spectra, twin, in_library[held.molecule_of_row], external_queries)
    library = hider.hidden(spectra.texts, lambda readable: spectra.check_readable(readable, skip_unreadable))
    library = library.by_row(spectra)
    others = links @ np.bincount(spectra.of_row[~(query | library.unreadable)], minlength=len(spectra.texts))
    if not in_library.any():
        log.warning(
            f"{spectra.table.name}: holds none of the holdout's molecules, so class 1 cannot be measured; give "
            "the whole library as --train, not only its other folds"
        )
    elif lacking := int((others == 0).sum()):
        log.warning(
            f"class 1 is measured without {counted(lacking, 'molecule')}, of which the library holds no other "
            "spectrum than the queries"
        )
    truth = {
        "molecule_id": from_texts(list(held.answers)),
        "smiles": from_texts([",".join(texts) for texts in held.answers.values()]),
        OTHER_SPECTRA: from_numpy(others.astype(np.int64)),
    }
    return MaskPlan(hider, query, library, pa.table(truth))
