"""The full InChIKey of a structure as it was spelled, which unlike the key tells stereoisomers apart."""

from collections.abc import Iterable
from typing import NamedTuple

from casmi_spec.chem import lookup
from casmi_spec.compute.task import Task

_INCHIKEY = Task("InChIKeys", "casmi_spec.chem.identifiers:inchikey_of", 6e-4)


class InchiKey(NamedTuple):
    text: str
    """Empty if the structure has none."""
    has_stereo: bool

    def is_stereoisomer_of(self, other: "InchiKey") -> bool:
        """A structure drawn without stereo claims none, so it contradicts no other."""
        same_connections = self.text[:14] == other.text[:14]
        return self.has_stereo and other.has_stereo and same_connections and self.text[:25] != other.text[:25]


def inchikey_of(smiles: str) -> str:
    """The standard InChIKey and, after a space, a mark if the InChI has a stereo layer."""
    from rdkit import Chem, rdBase

    from casmi_spec.chem.key import parse

    if (molecule := parse(smiles)) is None:
        return ""
    try:
        with rdBase.BlockLogs():
            inchi = Chem.MolToInchi(molecule)
    except (ValueError, RuntimeError):
        return ""
    if not inchi:
        return ""
    return f"{Chem.InchiToInchiKey(inchi)} {'stereo' if '/b' in inchi or '/t' in inchi else ''}"


def inchikeys(texts: Iterable[str]) -> dict[str, InchiKey]:
    split = ((text, value.partition(" ")) for text, value in lookup.compute(_INCHIKEY, texts).items())
    return {text: InchiKey(key, bool(mark)) for text, (key, _, mark) in split}
