"""The engines' own rows behind each candidate that is shown, with the strongest first."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from casmi_spec.annotation.shortlist import Shortlist
from casmi_spec.core.arrays import Array, Bools, Floats, Ints, best_first, positions, run_starts, scattered
from casmi_spec.data.columns import taken_or_empty
from casmi_spec.data.dataset import Dataset
from casmi_spec.data.pool import Listing
from casmi_spec.data.rows import Candidates
from casmi_spec.io.arrow import Coded
from casmi_spec.stages.channels import Channel
from casmi_spec.stages.levels import Claims
from casmi_spec.stages.search import Search

# A weaker library match is more often wrong than right, so it does not outweigh another engine.
_STRONG_MATCH = 0.7
# Engines round their cosines, and some reach 1.001.
_HIGHEST_SIMILARITY = 1.01
_SHOWN_COLUMNS = ("name", "adduct", "database_ids", "matched_peaks", "mass_error_ppm")


@dataclass(frozen=True)
class EngineRows:
    rows: Candidates
    """By the candidate that they are about, and then from the strongest to the weakest."""
    shown: Ints
    """For each row, its candidate's index in the shortlist."""
    similarity: Floats
    """For each row, that of its match to a measured spectrum; NaN if it is a prediction."""

    @classmethod
    def of(cls, shortlist: Shortlist, dataset: Dataset, search: Search) -> "EngineRows":
        place = np.full(search.pool.n_candidates, -1)
        place[shortlist.candidate] = np.arange(len(shortlist.candidate))
        parts = [_strengths(channel, dataset, place) for channel in search.channels]
        row, shown, similarity, rank, standing = map(np.concatenate, zip(*parts, strict=True))
        rows = dataset.rows.rows(row)
        strong = np.where(similarity >= _STRONG_MATCH, similarity, 0)
        # The last keys only keep row order out of it. A row with a name comes before one without.
        keys = [shown, -strong, rank, -standing, rows.channel.sorted().codes]
        keys += [-_sortable(rows.features[name]) for name in _SHOWN_COLUMNS if name in rows.features]
        order = np.lexsort([*keys, rows.smiles.codes][::-1])
        return cls(rows.rows(order), shown[order], similarity[order])

    @cached_property
    def strongest(self) -> Ints:
        """For each candidate, the row that speaks for it."""
        return np.flatnonzero(run_starts(self.shown))

    def first(self, eligible: Bools) -> Ints:
        """For each candidate, its strongest eligible row; -1 if it has none."""
        rows = np.flatnonzero(eligible)
        rows = rows[run_starts(self.shown[rows])]
        return scattered(self.shown[rows], rows, len(self.strongest), -1).astype(np.int64)

    def texts(self, name: str) -> Array:
        values = self.rows.features.get(name)
        return values.objects() if isinstance(values, Coded) else np.full(len(self.shown), "", dtype=object)

    def numbers(self, name: str) -> Floats:
        values = self.rows.features.get(name)
        return values if isinstance(values, np.ndarray) else np.full(len(self.shown), np.nan)

    def first_text(self, texts: Array, eligible: Bools | bool = True) -> Array:
        return taken_or_empty(texts, self.first((texts != "") & eligible))

    def claims(self, shortlist: Shortlist, dataset: Dataset, search: Search) -> Claims:
        # A policy may deny a library its role, for example because its spectra are predicted.
        libraries = [channel.name for channel in search.channels if channel.rule.role == "library"]
        similarity = np.where(self.rows.channel.among(libraries), self.similarity, np.nan)
        best = np.full(len(self.strongest), np.nan)
        np.fmax.at(best, self.shown, similarity)
        match = self.first(similarity == best[self.shown])
        return Claims(
            candidate=shortlist.candidate,
            is_top_hit=shortlist.rank == 1,
            similarity=best,
            rival_similarity=_rival_similarity(shortlist, dataset, search),
            matched_peaks=taken_or_empty(self.numbers("matched_peaks"), match),
            mass_error_ppm=taken_or_empty(self.numbers("mass_error_ppm"), match),
        )


def best_scores(channel: Channel, listing: Listing, n_candidates: int) -> Floats:
    """Each candidate's best score as the engine wrote it; NaN if the engine does not list it."""
    best: Floats = np.full(n_candidates, np.nan)
    direction = _direction(channel, listing)
    np.fmax.at(best, listing.candidate, direction * listing.score)
    return direction * best


def _direction(channel: Channel, listing: Listing) -> int:
    return -1 if channel.rule.lower_is_better and not listing.rank_only else 1


def _sortable(values: Floats | Coded) -> Array:
    return values.sorted().codes if isinstance(values, Coded) else values


def _strengths(channel: Channel, dataset: Dataset, place: Ints) -> tuple[Array, ...]:
    listing = dataset.listings[channel.name]
    own = np.flatnonzero(place[listing.candidate] >= 0)
    candidate = listing.candidate[own]
    score = _direction(channel, listing) * listing.score
    rank = channel.dense(channel.rank, len(place), np.inf)[candidate]
    # A spelling that the engine scored lower than another of the same candidate does not share its rank.
    rank[listing.score[own] != best_scores(channel, listing, len(place))[candidate]] = np.inf
    # Engines' scores have no common scale, but each stands somewhere among its own engine's scores.
    standing = np.searchsorted(np.sort(score), score[own], side="right") / max(len(score), 1)
    return listing.row[own], place[candidate], _similarity(channel, dataset)[own], rank, standing


def _similarity(channel: Channel, dataset: Dataset) -> Floats:
    """For each of the listing's rows. A policy cannot make a library of an engine that declares another role."""
    listing, declared = dataset.listings[channel.name], dataset.channels[channel.name]
    role = declared.role or channel.rule.role
    is_measured = role == "library" and declared.score_is_similarity is not False
    similarity = listing.score / (channel.rule.scale or 1)
    if is_measured and channel.sign > 0 and similarity.max(initial=0) <= _HIGHEST_SIMILARITY:
        return similarity
    return np.full(len(similarity), np.nan)


def _rival_similarity(shortlist: Shortlist, dataset: Dataset, search: Search) -> Floats:
    pool = search.pool
    best = np.zeros(pool.n_candidates)
    for channel in search.channels:
        np.fmax.at(best, dataset.listings[channel.name].candidate, _similarity(channel, dataset))
    matched = np.flatnonzero(best)
    matched = matched[best_first(pool.molecule[matched], best[matched])]
    place = positions(pool.molecule[matched])
    first, second = (
        scattered(pool.molecule[chosen], best[chosen], pool.n_molecules)[shortlist.molecule]
        for chosen in (matched[place == 1], matched[place == 2])
    )
    return np.where(best[shortlist.candidate] == first, second, first)
