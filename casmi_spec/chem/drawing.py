"""Structures as pictures."""

from rdkit.Chem.Draw import rdMolDraw2D

from casmi_spec.chem.key import parse

_MOST_ATOMS_DRAWN = 200


def structure_svg(smiles: str, width: int = 280, height: int = 190) -> str | None:
    molecule = parse(smiles)
    if molecule is None or molecule.GetNumAtoms() > _MOST_ATOMS_DRAWN:
        return None
    drawer = rdMolDraw2D.MolDraw2DSVG(width, height)
    try:
        rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule)
    except (ValueError, RuntimeError):
        return None
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())
