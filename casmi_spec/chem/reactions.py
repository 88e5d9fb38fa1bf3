"""One-step reactions on one structure. Stereo is dropped: no key sees it, and no operator can know it."""

from functools import cache
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions, rdMolDescriptors

from casmi_spec.chem.key import parse
from casmi_spec.core.errors import InputError, clipped

_MOST_SITES = 10_000
_MASS_TOLERANCE = 1e-5


@cache
def reaction_of(smarts: str) -> Any:
    try:
        with rdBase.BlockLogs():
            reaction = rdChemReactions.ReactionFromSmarts(smarts)
            reaction.Initialize()
            _, errors = reaction.Validate(silent=True)
    except (ValueError, RuntimeError):
        errors = 1
    if errors or (reaction.GetNumReactantTemplates(), reaction.GetNumProductTemplates()) != (1, 1):
        raise InputError(
            f"{clipped(smarts)!r} is not a reaction SMARTS with one reactant and one product; "
            "write it like [cH:1]>>[c:1]O"
        )
    return reaction


def product_molecules(parent: Any, smarts: str, shift: float) -> list[Any]:
    """The product at each site of a stereo-free molecule.

    Only whole, valid structures that are `shift` heavier count, so a parent's mass says where they all land.
    """
    with rdBase.BlockLogs():
        made = [product for (product,) in reaction_of(smarts).RunReactants((parent,), _MOST_SITES)]
        if not made:
            return []
        mass, pieces = rdMolDescriptors.CalcExactMolWt(parent) + shift, len(Chem.GetMolFrags(parent))
        return [
            product
            for product in made
            if not Chem.SanitizeMol(product, catchErrors=True)
            and abs(rdMolDescriptors.CalcExactMolWt(product) - mass) < _MASS_TOLERANCE
            and len(Chem.GetMolFrags(product)) <= pieces
        ]


def smiles_of(product: Any) -> str:
    return str(Chem.MolToSmiles(product))


def products_of(flat_smiles: str, smarts: str, shift: float) -> str:
    """The distinct products, as stereo-free canonical SMILES joined by spaces."""
    parent = parse(flat_smiles)
    made = [] if parent is None else product_molecules(parent, smarts, shift)
    return " ".join(sorted(set(map(smiles_of, made))))
