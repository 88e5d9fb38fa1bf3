"""The channels that score a molecule's candidates. What several masks have in common is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from casmi_spec.baselines.candidate_facts import Scores, best_first, cuts, fingerprint, likeness
from casmi_spec.baselines.expansion import Parents, analogues_of
from casmi_spec.baselines.fragment_scores import Targets, fragment_scores
from casmi_spec.baselines.interpretations import QueryIon
from casmi_spec.baselines.library_search import Library
from casmi_spec.core.arrays import Bools, Floats
from casmi_spec.core.profiles import CASMI26

_NEIGHBOURS = 20
_ANALOGUES_MADE, _ANALOGUES_KEPT = 40, CASMI26.cutoff


@dataclass(frozen=True)
class Proposed:
    """What one molecule's candidates come from in one run."""

    known: list[str]
    parents: Parents


class Scorer:
    """Scores the candidates of one interpretation of a molecule's spectra."""

    def __init__(self, ions: Sequence[QueryIon], library: Library | None) -> None:
        self._ions, self._library = ions, library
        self._fragmented: dict[str, tuple[int, float]] = {}
        self._hybrid: list[Floats] = []

    def channels(self, proposed: Proposed, hidden: Bools, budget: int) -> tuple[dict[str, Scores], int]:
        """Each channel's scores, and the number of candidates that the budget left unfragmented."""
        if not (proposed.known or proposed.parents):
            return {}, 0
        library = self._library
        neighbours = self._neighbours(library, hidden) if library else {}
        known = likeness(proposed.known, neighbours)
        analogues = (
            analogues_of(proposed.parents, proposed.known, neighbours, _ANALOGUES_MADE, _ANALOGUES_KEPT)
            if proposed.parents
            else {}
        )
        explained, n_cut_off = self._fragments([*best_first(known), *analogues], budget)
        of_analogues = {text: explained[text] for text in analogues if text in explained}
        channels = {
            "fragments": {text: explained[text] for text in known if text in explained},
            "analog_fragments": {
                text: of_analogues[text] for text in best_first(of_analogues)[:_ANALOGUES_KEPT]
            },
        }
        if library:
            channels |= {"neighbours": known, "analog": analogues if neighbours else {}}
        return channels, n_cut_off

    @cached_property
    def _targets(self) -> list[Targets]:
        return [Targets.of(ion) for ion in self._ions]

    def _neighbours(self, library: Library, hidden: Bools) -> Scores:
        """The weight of each library structure that is like the query, as a mean over the molecule's ions."""
        self._hybrid = self._hybrid or [library.hybrid(ion) for ion in self._ions]
        weights: Scores = {}
        for similarity in self._hybrid:
            # Stereoisomers, and other spellings of one structure, count once.
            distinct: dict[bytes, tuple[str, float]] = {}
            for text, value in library.ranked(similarity, hidden, 5 * _NEIGHBOURS).items():
                if len(distinct) < _NEIGHBOURS and (own := fingerprint(text)) is not None:
                    distinct.setdefault(own.ToBinary(), (text, value))
            for text, value in distinct.values():
                weights[text] = weights.get(text, 0) + value**3 / len(self._hybrid)
        return weights

    def _fragments(self, texts: Sequence[str], budget: int) -> tuple[Scores, int]:
        """The scores of the first structures, as far as their pieces stay within the budget, and how many are left."""
        new, n_within = {}, 0
        for text in texts:
            if text in self._fragmented:
                budget -= self._fragmented[text][0]
            elif (own := cuts(text)) and (budget := budget - own.n_pieces) >= 0:
                new[text] = own
            if budget < 0:
                break
            n_within += 1
        scores = fragment_scores(list(new.values()), self._targets) if new else []
        for (text, own), score in zip(new.items(), scores, strict=True):
            self._fragmented[text] = own.n_pieces, score
        explained = {text: self._fragmented[text][1] for text in texts[:n_within] if text in self._fragmented}
        return explained, len(texts) - n_within
