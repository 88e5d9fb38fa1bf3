"""Natural-product likeness (Ertl, Roggo and Schuffenhauer, 2008), by the model that RDKit ships."""

import io
from collections.abc import Iterable
from contextlib import redirect_stderr
from functools import cache
from typing import Any

from rdkit.Contrib.NP_Score import npscorer

from casmi_spec.chem.key import parse
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute

_LIKENESS = Task("natural-product likeness", "casmi_spec.chem.likeness:likeness_of", 4e-4)


def likenesses(texts: Iterable[str]) -> dict[str, float]:
    """From about -5 (synthetic) to 5 (natural); NaN if the structure is unreadable."""
    return {text: float(value) for text, value in compute(_LIKENESS, texts).items()}


@cache
def _model() -> Any:
    with redirect_stderr(io.StringIO()):
        return npscorer.readNPModel()


def likeness_of(smiles: str) -> str:
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return "nan"
    return f"{npscorer.scoreMol(molecule, _model()):.6f}"
