"""One holdout run three times, once under the mask of each novelty class, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.candidates import CandidateSources, read_candidates
from casmi_spec.data.molecules import Molecules, require_shared_ids
from casmi_spec.data.rows import Candidates, join_candidates
from casmi_spec.data.truth import Truth
from casmi_spec.io.arrow import from_texts
from casmi_spec.stats.classes import CLASSES

OTHER_SPECTRA = "other_spectra"
"""A column of the truth: how many spectra of the molecule the class 1 mask leaves in the library."""


@dataclass(frozen=True)
class Masks:
    """The candidates of three runs under masks. Pass it wherever candidates are taken.

    Molecule `m` becomes `m@1`, `m@2` and `m@3`, which share a structure and so always share a fold. Where the
    truth's `other_spectra` is 0 there is no `m@1`, because that run had nothing that a class 1 molecule has.
    Runs that were not masked, or that are repeated or swapped, are refused when they are used.

    Args:
        class_1: The run whose library lacked only the query spectra.
        class_2: The run whose library lacked every spectrum of the molecules.
        class_3: The run whose databases also lacked their structures.
        class_prior: The shares of the three classes. The default is the policy's own.
    """

    class_1: CandidateSources
    class_2: CandidateSources
    class_3: CandidateSources
    class_prior: Sequence[float] | None = None

    @property
    def runs(self) -> list[CandidateSources]:
        return [self.class_1, self.class_2, self.class_3]

    def joined(
        self, truth: Truth, molecules: Molecules | None, profile: MetricProfile
    ) -> tuple[Candidates, Truth, Molecules | None]:
        others = truth.molecules.columns.get(OTHER_SPECTRA, np.ones(len(truth.ids)))
        left_out = {f"{name}@1" for name, count in zip(truth.ids, others, strict=True) if count == 0}
        parts = []
        for label, run in zip(CLASSES, self.runs, strict=True):
            rows = read_candidates(run, profile)
            require_shared_ids(rows.molecule.distinct(), rows.name, truth.ids, truth.molecules.name)
            ids = [f"{name}@{label}" for name in rows.molecule.distinct()]
            kept = np.array([name not in left_out for name in ids])[rows.molecule.codes]
            parts.append(replace(rows, molecule=rows.molecule.renamed(from_texts(ids))).rows(kept))
        if not set.intersection(*(set(part.channel.distinct()) for part in parts)):
            names = "; ".join(examples(part.channel.distinct()) for part in parts)
            raise InputError(
                f"the three runs share no channel ({names}), so a channel's name would give the class away; "
                "add a `channel` column, or give each run's files the same names in a folder of its own"
            )
        tripled, source = _tripled(truth.molecules, left_out)
        tripled_truth = Truth(
            tripled,
            [truth.written_ids[row] for row in source],
            [truth.answers[row] for row in source],
            [truth.keys[row] for row in source],
        )
        return (
            join_candidates(parts, "the runs under masks"),
            tripled_truth,
            molecules and _tripled(molecules, left_out)[0],
        )


def _tripled(molecules: Molecules, left_out: set[str]) -> tuple[Molecules, list[int]]:
    """Each molecule once for each class, in the order of the new ids, and the row that each came from."""
    copies = sorted(
        (f"{name}@{label}", row, label)
        for row, name in enumerate(molecules.ids)
        for label in CLASSES
        if f"{name}@{label}" not in left_out
    )
    source = [row for _, row, _ in copies]
    columns = {name: values[source] for name, values in molecules.columns.items()}
    columns["class"] = np.array([label for *_, label in copies], dtype=object)
    return Molecules(molecules.name, [name for name, *_ in copies], columns), source
