"""Structures as pictures."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.Draw import rdMolDraw2D

from casmi_spec.chem.key import parse
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute

_MOST_ATOMS_DRAWN = 200
_SKETCH = Task("drawings", "casmi_spec.chem.drawing:sketch_of", 2e-3)
# RDKit lays bonds out 1.5 long, so in a sketch they are 30.
_SKETCH_SCALE = 20
_WEDGES = {Chem.BondDir.BEGINWEDGE: "wedge", Chem.BondDir.BEGINDASH: "hash"}


def _prepared(smiles: str, *, cross_open_bonds: bool = False) -> Any:
    """With coordinates and wedges; None if it cannot be drawn."""
    molecule = parse(smiles)
    if molecule is None or not 0 < molecule.GetNumAtoms() <= _MOST_ATOMS_DRAWN:
        return None
    try:
        with rdBase.BlockLogs():
            if cross_open_bonds:
                Chem.FindPotentialStereoBonds(molecule)
            return rdMolDraw2D.PrepareMolForDrawing(molecule)
    except (ValueError, RuntimeError):
        return None


def structure_svg(smiles: str, width: int = 280, height: int = 190) -> str | None:
    if (molecule := _prepared(smiles)) is None:
        return None
    drawer = rdMolDraw2D.MolDraw2DSVG(width, height)
    drawer.DrawMolecule(molecule)
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())


def sketches(texts: Iterable[str]) -> dict[str, str]:
    return compute(_SKETCH, texts)


def sketch_of(smiles: str) -> str:
    """A layout for a page's script to draw, far smaller than an SVG; empty if there is none.

    It is `ATOMS|BONDS`, each a list joined by spaces. An atom is its step `dx,dy` from the atom before and, unless
    it is a plain carbon, `,symbol,hydrogens,charge`. A bond is `first,second-first` and, unless single, `,kind`.
    """
    if (molecule := _prepared(smiles, cross_open_bonds=True)) is None:
        return ""
    points = molecule.GetConformer().GetPositions()[:, :2]
    steps = np.diff(np.rint(points * _SKETCH_SCALE).astype(int), axis=0, prepend=0).tolist()
    atoms = (f"{dx},{dy}{_label(molecule.GetAtomWithIdx(at))}" for at, (dx, dy) in enumerate(steps))
    rings = sorted(molecule.GetRingInfo().AtomRings(), key=lambda ring: abs(len(ring) - 6))
    bonds = (_bond(molecule.GetBondWithIdx(at), points, rings) for at in range(molecule.GetNumBonds()))
    return f"{' '.join(atoms)}|{' '.join(bonds)}"


def _label(atom: Any) -> str:
    symbol, charge = f"{atom.GetIsotope() or ''}{atom.GetSymbol()}", atom.GetFormalCharge()
    if symbol == "C" and not charge and atom.GetDegree():
        return ""
    return f",{symbol},{atom.GetTotalNumHs()},{charge}"


def _bond(bond: Any, points: Any, rings: list[tuple[int, ...]]) -> str:
    first, second, order = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.GetBondTypeAsDouble()
    kind = _WEDGES.get(bond.GetBondDir(), "")
    if order == 3:
        kind = "triple"
    elif order == 2 and bond.GetStereo() == Chem.BondStereo.STEREOANY:
        kind = "crossed"
    elif order == 2:
        kind = "double"
        if ring := next((ring for ring in rings if first in ring and second in ring), None):
            along, inward = points[second] - points[first], points[list(ring)].mean(axis=0) - points[first]
            kind = "left" if along[0] * inward[1] > along[1] * inward[0] else "right"
    return f"{first},{second - first},{kind}".removesuffix(",")
