"""The analogues of `pool expand`, made from the most promising parents first and only until there are enough."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from casmi_spec.baselines.candidate_facts import best_first, fingerprint, flat, likeness
from casmi_spec.chem.reactions import products_of

Reaction = tuple[str, float]
"""An operator's SMARTS, and the mass that it adds."""
Parents = dict[str, list[Reaction]]
"""Known structures, each with the reactions that would bring it into a molecule's window."""

_products = lru_cache(maxsize=2**12)(products_of)


def analogues_of(
    parents: Parents, known: Sequence[str], neighbours: Mapping[str, float], enough: int
) -> list[str]:
    """A product is much like its parent, so the parent's `neighbours` score says where to begin."""
    made: dict[str, None] = {}
    for parent in best_first(likeness(list(parents), neighbours)):
        if neighbours and len(made) >= enough:
            break
        for reaction in parents[parent]:
            products = _products(flat(parent), *reaction).split()
            made |= dict.fromkeys(
                each for each in products if each not in made and not _is_among(each, known)
            )
    return list(made)


def _is_among(product: str, known: Sequence[str]) -> bool:
    own = fingerprint(product)
    return any(fingerprint(text) == own and flat(text) == product for text in known)
