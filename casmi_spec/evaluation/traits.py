"""What `--by` can name: a column of the user's, or else a trait that is computed from each answer."""

from collections.abc import Mapping

import numpy as np

from casmi_spec.core.arrays import Array
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.data.truth import Truth
from casmi_spec.io.layout import normal_name

_OTHER_NAMES = {"naturalproductlikeness": "nplikeness"}


def values_by(name: str, columns: Mapping[str, Array], truth: Truth) -> tuple[Array, bool]:
    """One value for each molecule, and whether the values were computed."""
    wanted = normal_name(name)
    for written, values in columns.items():
        if normal_name(written) == wanted:
            return values, False
    from casmi_spec.chem.traits import TRAITS

    traits = {normal_name(written): trait for written, trait in TRAITS.items()}
    if not (trait := traits.get(_OTHER_NAMES.get(wanted, wanted))):
        raise InputError(
            f"the truth and molecules tables have no column {name!r}, and no trait has that name; "
            f"{suggestion(name, [*columns, *TRAITS])}"
        )
    structures, index = np.unique([min(answers) for answers in truth.answers], return_inverse=True)
    # Rounded, so that isomers are never parted by the order in which their atoms were added up.
    return np.round(np.array(trait(structures.tolist()), dtype=float), 4)[index], True
