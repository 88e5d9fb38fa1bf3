"""The products in each molecule's window that the tables of structures do not hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from casmi_spec.core.arrays import Bools, Ints, run_starts
from casmi_spec.data.identity import pairs
from casmi_spec.io.arrow import Coded, from_numpy, from_texts, take
from casmi_spec.pool.operators import Operator
from casmi_spec.pool.output import candidates_table
from casmi_spec.pool.routes import Routes, stereo_free
from casmi_spec.pool.structures import Structures
from casmi_spec.pool.windows import Windows

CHANNEL = "analog"


@dataclass(frozen=True)
class Products:
    """Products beside the known structures. A form is one stereo-free SMILES for one molecule.

    Products share skeletons so often that telling their tautomers apart by key would cost more than all else.
    """

    routes: Routes
    form: Ints
    """For each route."""
    known_form: Ints
    """For each known row."""
    new: Bools
    """The routes whose product the tables lack."""
    first: Ints
    """For each new form, its route by the first operator, from the first parent in text order."""

    @classmethod
    def of(cls, routes: Routes, molecule: Ints, known: Coded, found: Structures) -> "Products":
        texts = Coded.joined([routes.product, stereo_free(known)])
        _, forms = np.unique(pairs(np.append(routes.molecule, molecule), texts.codes), return_inverse=True)
        form, known_form = np.split(forms, [len(routes.molecule)])
        new = ~np.isin(form, known_form)
        order = np.lexsort((found.smiles.codes[routes.parent], routes.operator, form))
        return cls(routes, form, known_form, new, order[run_starts(form[order]) & new[order]])

    def table(self, found: Structures, windows: Windows, operators: Sequence[Operator]) -> pa.Table:
        routes, first = self.routes, self.first
        parents, used = found.rows(routes.parent[first]), routes.operator[first]
        columns = {
            "parent": parents.smiles.column(),
            "operator": take(from_texts([operator.name for operator in operators]), used),
            "n_routes": from_numpy(np.bincount(self.form)[self.form[first]]),
        }
        mass = parents.mass + np.array([operator.shift for operator in operators])[used]
        return candidates_table(
            windows, routes.molecule[first], routes.product.rows(first), mass, CHANNEL, "expansion", columns
        )
