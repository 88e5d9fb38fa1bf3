"""Reacting only the parents whose products land in a window."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casmi_spec.chem import lookup
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Ints, run_starts
from casmi_spec.io.arrow import Coded, from_texts, take
from casmi_spec.pool.operators import Operator
from casmi_spec.pool.structures import Structures
from casmi_spec.pool.windows import Windows, require_room, spans


@dataclass(frozen=True)
class Routes:
    """Each way from a parent to a product in a molecule's window."""

    molecule: Ints
    operator: Ints
    parent: Ints
    """A row of the structures."""
    product: Coded
    reacted: list[Ints]
    """For each operator, a number for each distinct stereo-free parent."""

    @classmethod
    def of(cls, found: Structures, windows: Windows, operators: Sequence[Operator]) -> "Routes":
        flat = stereo_free(found.smiles)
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
        return cls(molecule, number, row, Coded.joined(made), reacted)


def stereo_free(smiles: Coded) -> Coded:
    used = smiles.sorted()
    texts = used.distinct()
    flat = lookup.flat_smiles(texts)
    return used.renamed(from_texts([flat[text] for text in texts]))


def products(parents: Sequence[str], operator: Operator) -> list[list[str]]:
    """The products of each stereo-free parent."""
    arguments = operator.reaction, operator.shift
    made = compute(Task(operator.name, "casmi_spec.chem.reactions:products_of", 1e-3, arguments), parents)
    return [made[parent].split() for parent in parents]
