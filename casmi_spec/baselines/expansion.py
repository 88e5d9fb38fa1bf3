"""The analogues of `pool expand`, made from the most promising parents first and only until there are enough.

Writing a SMILES costs more than making the product, so products are compared as fingerprints, and only the best
are written.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from casmi_spec.baselines import candidate_facts as facts
from casmi_spec.chem.fingerprints import Fingerprint
from casmi_spec.chem.reactions import product_molecules, smiles_of

Reaction = tuple[str, float]
"""An operator's SMARTS, and the mass that it adds."""
Parents = dict[str, list[Reaction]]
"""Known structures, each with the reactions that would bring it into a molecule's window."""


@dataclass(frozen=True)
class Product:
    molecule: Any
    fingerprint: Fingerprint

    @cached_property
    def smiles(self) -> str:
        return smiles_of(self.molecule)


@lru_cache(maxsize=2**8)
def _products(parent: str, reaction: Reaction) -> list[Product]:
    made = product_molecules(facts.molecule(parent), *reaction)
    return [Product(each, facts.fingerprint_of_molecule(each)) for each in made]


def analogues_of(
    parents: Parents, known: Sequence[str], neighbours: Mapping[str, float], enough: int, kept: int
) -> facts.Scores:
    """The best `kept` new products with their `neighbours` scores; with no neighbours to go by, all of them."""
    known_by_bits: dict[bytes, list[str]] = {}
    for text in known:
        if (own := facts.fingerprint(text)) is not None:
            known_by_bits.setdefault(own.ToBinary(), []).append(text)
    made: dict[bytes, list[Product]] = {}
    # A product is much like its parent, so the parent's score says where to begin.
    for parent in facts.best_first(facts.likeness(list(parents), neighbours)):
        if neighbours and len(made) >= enough:
            break
        for product in (each for reaction in parents[parent] for each in _products(parent, reaction)):
            bits = product.fingerprint.ToBinary()
            if all(facts.flat(text) != product.smiles for text in known_by_bits.get(bits, ())):
                made.setdefault(bits, []).append(product)
    groups = list(made.values())
    scores = facts.likeness_of([group[0].fingerprint for group in groups], neighbours)
    least = np.sort(scores)[-kept] if len(scores) > kept else 0
    best = {
        each.smiles: score
        for group, score in zip(groups, scores, strict=True)
        if score >= least
        for each in group
    }
    return {text: best[text] for text in facts.best_first(best)[: kept if neighbours else None]}
