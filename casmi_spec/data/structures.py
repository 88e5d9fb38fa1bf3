"""A table's column of structures, as SMILES."""

import pyarrow.compute as pc

from casmi_spec.chem import lookup
from casmi_spec.io.arrow import Coded, each_text, to_mask
from casmi_spec.io.table import Table


def smiles_in(table: Table, column: str = "smiles") -> Coded:
    """SMILES as written, and SMILES in place of each InChI."""
    return as_smiles(table.text(column))


def as_smiles(texts: Coded) -> Coded:
    """With SMILES in place of each readable InChI."""
    if not to_mask(pc.starts_with(texts.values, "InChI=")).any():
        return texts
    converted = lookup.inchis_as_smiles(each_text(texts.values))
    return texts.mapped(lambda text: converted.get(text, text))
