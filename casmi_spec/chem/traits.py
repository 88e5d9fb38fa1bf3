"""Properties of a structure by which results can be grouped."""

from collections.abc import Callable, Sequence

from rdkit.Chem import rdMolDescriptors

from casmi_spec.chem.key import parse


def masses(texts: Sequence[str]) -> list[float]:
    """Monoisotopic."""
    return [rdMolDescriptors.CalcExactMolWt(parse(text)) for text in texts]


def ring_counts(texts: Sequence[str]) -> list[float]:
    return [rdMolDescriptors.CalcNumRings(parse(text)) for text in texts]


def natural_product_likenesses(texts: Sequence[str]) -> list[float]:
    from casmi_spec.chem.likeness import likenesses

    known = likenesses(texts)
    return [known[text] for text in texts]


TRAITS: dict[str, Callable[[Sequence[str]], list[float]]] = {
    "mass": masses,
    "rings": ring_counts,
    "np_likeness": natural_product_likenesses,
}
"""Each takes readable structures."""
