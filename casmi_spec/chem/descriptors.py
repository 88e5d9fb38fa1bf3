"""Plain descriptors of a structure, which say nothing about any spectrum."""

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from casmi_spec.chem.key import parse

_GROUPS = [
    Chem.MolFromSmarts(pattern)
    for pattern in (
        *("[#6]", "[#7]", "[#8]", "[#15,#16]", "[F,Cl,Br,I]", "[CH3]", "[CX4D4]", "[CX4][OH]", "c[OH]"),
        *("O[CH3]", "C=O", "C(=O)[OH]", "C(=O)N", "C=C", "[R2,R3]", "[r3,r4]", "[r6]", "[O;R]", "[+,-]"),
        "[#7,#8]~[#7,#8]",
    )
]


def descriptors_of(smiles: str) -> str:
    """Numbers joined by spaces. Stereo is removed, so that how an engine spells a structure plays no part."""
    molecule = parse(smiles)
    if molecule is None:
        return ""
    Chem.RemoveStereochemistry(molecule)
    values = [
        rdMolDescriptors.CalcExactMolWt(molecule),
        rdMolDescriptors.CalcTPSA(molecule),
        rdMolDescriptors.CalcFractionCSP3(molecule),
        rdMolDescriptors.CalcNumRings(molecule),
        rdMolDescriptors.CalcNumAromaticRings(molecule),
        rdMolDescriptors.CalcNumRotatableBonds(molecule),
        rdMolDescriptors.CalcNumHBD(molecule),
        *(len(molecule.GetSubstructMatches(group)) for group in _GROUPS),
    ]
    return " ".join(f"{value:.6g}" for value in values)
