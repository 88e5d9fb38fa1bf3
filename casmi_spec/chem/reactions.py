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
def compiled(smarts: str) -> Any:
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


def products_of(flat_smiles: str, smarts: str, shift: float) -> str:
    """The distinct products, as stereo-free canonical SMILES joined by spaces.

    Only whole, valid structures that are `shift` heavier count, so a parent's mass says where they all land.
    """
    parent = parse(flat_smiles)
    if parent is None:
        return ""
    mass, pieces = rdMolDescriptors.CalcExactMolWt(parent) + shift, flat_smiles.count(".")
    products = set()
    with rdBase.BlockLogs():
        for (product,) in compiled(smarts).RunReactants((parent,), _MOST_SITES):
            failed = Chem.SanitizeMol(product, catchErrors=True)
            if not failed and abs(rdMolDescriptors.CalcExactMolWt(product) - mass) < _MASS_TOLERANCE:
                products.add(Chem.MolToSmiles(product))
    return " ".join(sorted(text for text in products if text.count(".") <= pieces))
