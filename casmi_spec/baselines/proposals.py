"""Where candidates come from: the mass windows and analogues of `pool`, or another engine's lists."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from casmi_spec.baselines.channels import Proposed
from casmi_spec.baselines.expansion import Parents
from casmi_spec.baselines.interpretations import SAME_MOLECULE_DA
from casmi_spec.baselines.queries import Queries
from casmi_spec.chem import lookup
from casmi_spec.core.arrays import Bools
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.candidates import CandidateSources, sources_of
from casmi_spec.data.molecules import read_ids, read_molecules, require_shared_ids
from casmi_spec.data.structures import smiles_in
from casmi_spec.data.submission import split_guesses
from casmi_spec.io.arrow import Coded, from_texts
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import read_table
from casmi_spec.io.source import Source, expand
from casmi_spec.pool.operators import Operator, load_operators
from casmi_spec.pool.sources import StructureTable
from casmi_spec.pool.structures import Structures
from casmi_spec.pool.windows import Ids, Windows

Lists = dict[str, list[str]]
"""Structures, by the name of a molecule or of one of its interpretations."""
Hiding = Callable[[Sequence[str]], Bools]
"""Says which of some structures a mask removes."""


def _lists(molecule: Coded, smiles: Coded) -> Lists:
    held = defaultdict(set)
    for name, text in zip(molecule.objects(), smiles.sorted().objects(), strict=True):
        held[name].add(text)
    return {name: sorted(texts) for name, texts in held.items()}


def _by_interpretation(lists: Lists, queries: Queries) -> Lists:
    """Where the adduct is unknown, a candidate's mass says which it has. One that fits none gets the likeliest."""
    weighed = lookup.compositions(
        text for name, texts in lists.items() if len(queries.molecules[name]) > 1 for text in texts
    )
    dealt = defaultdict(list)
    for name, texts in lists.items():
        others = queries.molecules[name][1:]
        for text in texts:
            fitting = (
                each.name for each in others if abs(weighed[text][1] - each.masses[0]) < SAME_MOLECULE_DA
            )
            dealt[next(fitting, name)].append(text)
    return dealt


@dataclass(frozen=True)
class GivenLists:
    lists: Lists

    @classmethod
    def of(cls, candidates: CandidateSources, queries: Queries) -> "GivenLists":
        """Only the structures are read, so neither an engine's scores nor its order can reach ours."""
        table = read_table(
            expand(sources_of(candidates)), Layout(("molecule_id", "smiles")), "candidates", only_ours=True
        )
        cells = _lists(table.require_rows().filled_text("molecule_id"), smiles_in(table))
        require_shared_ids(cells.keys(), table.name, queries.molecules.keys(), queries.table.name)
        if lacking := sorted(cells.keys() - queries.molecules.keys()):
            log.warning(
                f"{table.name}: left out {counted(len(lacking), 'molecule')} with no usable spectrum: "
                f"{examples(lacking)}"
            )
        lists = {
            name: sorted({text for cell in cells[name] for text in split_guesses(cell)})
            for name in cells.keys() & queries.molecules.keys()
        }
        return cls(_by_interpretation(lists, queries))

    def proposed(self, hiding: Hiding | None = None) -> dict[str, Proposed]:
        texts = sorted({text for own in self.lists.values() for text in own})
        hidden = set() if hiding is None else set(np.array(texts, dtype=object)[hiding(texts)])
        return {
            name: Proposed([text for text in own if text not in hidden], {})
            for name, own in self.lists.items()
        }


@dataclass(frozen=True)
class WindowLists:
    found: Structures
    windows: Windows
    expanded: Windows
    """Of the molecules that get analogues."""
    operators: list[Operator]

    @classmethod
    def of(
        cls,
        tables: Sequence[StructureTable],
        queries: Queries,
        expanding: bool,
        ids: Ids | None,
        widths: tuple[float, float],
        profile: MetricProfile,
    ) -> "WindowLists":
        molecules, chosen = read_molecules(queries.precursors()), _rescued(ids, queries) if expanding else []
        operators = load_operators().chosen(()) if chosen else []
        windows = Windows.of(molecules, queries.names(list(queries.molecules)), *widths)
        shifts = [0.0, *(operator.shift for operator in operators)]
        found = Structures.within(tables, windows.ranges(shifts), profile)
        return cls(found, windows, Windows.of(molecules, queries.names(chosen), *widths), operators)

    def proposed(self, hiding: Hiding | None = None) -> dict[str, Proposed]:
        """A hidden structure is neither a candidate nor a parent."""
        found = self.found
        if hiding is not None:
            smiles = found.smiles.sorted()
            found = found.rows(~hiding(smiles.distinct())[smiles.codes])
        molecule, row = self.windows.matches(found.mass)
        known = _lists(Coded(from_texts(self.windows.ids), molecule), found.smiles.rows(row))
        parents: dict[str, Parents] = defaultdict(lambda: defaultdict(list))
        for operator in self.operators:
            molecule, row = self.expanded.matches(found.mass + operator.shift)
            reaction = operator.reaction, operator.shift
            for name, texts in _lists(
                Coded(from_texts(self.expanded.ids), molecule), found.smiles.rows(row)
            ).items():
                for text in texts:
                    parents[name][text].append(reaction)
        return {name: Proposed(known.get(name, []), dict(parents[name])) for name in self.windows.ids}


def _rescued(ids: Ids | None, queries: Queries) -> list[str]:
    """A rescue list may rightly be empty, or name a molecule that no run includes."""
    if ids is None:
        return list(queries.molecules)
    wanted = set(
        ids
        if isinstance(ids, list | tuple | set | frozenset)
        else read_ids(cast(Source, ids), may_be_empty=True)
    )
    if unknown := sorted(wanted.difference(queries.table.text("molecule_id").distinct())):
        raise InputError(
            f"{queries.table.name}: has no spectrum of {examples(unknown)} from --ids; ids are text and are "
            "compared exactly, so make them agree"
        )
    return sorted(wanted & queries.molecules.keys())
