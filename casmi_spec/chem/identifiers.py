"""The full InChIKey of a structure as it was spelled, which unlike the key tells stereoisomers apart."""

from collections.abc import Iterable
from typing import NamedTuple

from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute

_INCHIKEY = Task("InChIKeys", "casmi_spec.chem.identifiers:inchikey_of", 6e-4)


class InchiKey(NamedTuple):
    text: str
    """Empty if the structure has none."""
    has_stereo: bool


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
    split = ((text, value.partition(" ")) for text, value in compute(_INCHIKEY, texts).items())
    return {text: InchiKey(key, bool(mark)) for text, (key, _, mark) in split}
