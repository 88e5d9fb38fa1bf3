"""The parent of a salt, hydrate, charge form or labelled standard: the compound whose spectrum it gives."""

from functools import cache
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from casmi_spec.chem.key import parse

_CARBON = 6
# As neutral molecules. A piece without carbon needs no entry.
_COUNTER_IONS_AND_SOLVENTS = {
    "formate": "OC=O",
    "acetate": "CC(=O)O",
    "trifluoroacetate": "OC(=O)C(F)(F)F",
    "carbonate": "OC(=O)O",
    "oxalate": "OC(=O)C(=O)O",
    "lactate": "CC(O)C(=O)O",
    "succinate": "OC(=O)CCC(=O)O",
    "fumarate and maleate": "OC(=O)C=CC(=O)O",
    "malate": "OC(=O)CC(O)C(=O)O",
    "tartrate": "OC(=O)C(O)C(O)C(=O)O",
    "citrate": "OC(=O)CC(O)(CC(=O)O)C(=O)O",
    "gluconate": "OCC(O)C(O)C(O)C(O)C(=O)O",
    "pamoate": "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O",
    "xinafoate": "OC(=O)c1ccc2ccccc2c1O",
    "mesylate": "CS(=O)(=O)O",
    "triflate": "OS(=O)(=O)C(F)(F)F",
    "methyl sulfate": "COS(=O)(=O)O",
    "isethionate": "OCCS(=O)(=O)O",
    "besylate": "OS(=O)(=O)c1ccccc1",
    "tosylate": "Cc1ccc(cc1)S(=O)(=O)O",
    "napsylate": "OS(=O)(=O)c1ccc2ccccc2c1",
    "meglumine": "CNCC(O)C(O)C(O)C(O)CO",
    "tromethamine": "NC(CO)(CO)CO",
    "triethylamine": "CCN(CC)CC",
    "methanol": "CO",
    "ethanol": "CCO",
    "isopropanol": "CC(C)O",
    "acetone": "CC(C)=O",
    "acetonitrile": "CC#N",
    "dimethyl sulfoxide": "CS(C)=O",
}


@cache
def _tools() -> tuple[Any, Any, frozenset[str]]:
    disconnector = rdMolStandardize.MetalDisconnector()
    # Besides bonds to N, O and F, only those that are ionic: a metal stays on carbon.
    disconnector.SetMetalNon(Chem.MolFromSmarts("[Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba,Zn,Ag]~[S,Cl,Br,I]"))
    listed = frozenset(map(Chem.CanonSmiles, _COUNTER_IONS_AND_SOLVENTS.values()))
    return disconnector, rdMolStandardize.Uncharger(), listed


def parents_of(smiles: str) -> str:
    """The neutral, unlabelled pieces that are no counter-ion or solvent, largest first and joined by spaces.

    There are several for a mixture, or for a counter-ion that is not listed. A structure that is its own
    parent is returned as it was written, and an unreadable one gives the empty string.
    """
    molecule = parse(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        return ""
    try:
        with rdBase.BlockLogs():
            parents = _parents(Chem.Mol(molecule))
    except (ValueError, RuntimeError):
        parents = []
    return smiles.split()[0] if parents in ([], [Chem.MolToSmiles(molecule)]) else " ".join(parents)


def _parents(molecule: Chem.Mol) -> list[str]:
    disconnector, uncharger, listed = _tools()
    for atom in molecule.GetAtoms():
        atom.SetIsotope(0)
    pieces = Chem.GetMolFrags(disconnector.Disconnect(Chem.RemoveAllHs(molecule)), asMols=True)
    organic = [piece for piece in pieces if any(atom.GetAtomicNum() == _CARBON for atom in piece.GetAtoms())]
    neutral = {Chem.MolToSmiles(own): own for own in map(uncharger.uncharge, organic or pieces)}
    largest_first = sorted(neutral, key=lambda text: (-neutral[text].GetNumHeavyAtoms(), text))
    wanted = [
        text for text in largest_first if Chem.MolToSmiles(neutral[text], isomericSmiles=False) not in listed
    ]
    # In sodium acetate every piece is a counter-ion, and in an inorganic salt none has carbon.
    return wanted if wanted and organic else largest_first[:1]
