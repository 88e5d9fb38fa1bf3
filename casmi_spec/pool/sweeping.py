"""`pool sweep`: what does a wider window, or another source, gain in coverage and cost in pool size?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from casmi_spec.chem.release import sign
from casmi_spec.core import defaults
from casmi_spec.core.arrays import Bools, Floats, Ints, best_first, group_sum, ratio, run_numbers
from casmi_spec.core.errors import InputError, examples, suggestion
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricSource, profile_named
from casmi_spec.core.results import Record, Result
from casmi_spec.data.candidates import CandidateSources
from casmi_spec.data.dataset import Dataset, load_dataset
from casmi_spec.data.identity import identities, pairs
from casmi_spec.data.molecules import read_molecules
from casmi_spec.data.truth import read_truth
from casmi_spec.io.arrow import Coded
from casmi_spec.io.source import Source
from casmi_spec.metric.terms import exact_mean
from casmi_spec.metric.ties import no_skill, outcome_of
from casmi_spec.pool.answers import hits, read_mask, without
from casmi_spec.pool.output import PoolCounts
from casmi_spec.pool.sources import StructureSources, open_tables, source_names
from casmi_spec.pool.structures import Matched, Structures
from casmi_spec.pool.windows import WITHOUT_WINDOW, Windows, require_widths


class SweepPoint(Record):
    sources: str = Field(description="The union's sources, joined by '+'.")
    ppm: float
    coverage: float
    size: PoolCounts
    no_skill_mrr: float
    recall: float | None = Field(description="At the cutoff, by the scores; expected over ties.")
    mrr: float | None = Field(description="By the scores; expected over ties.")
    scored: float | None = Field(description="The share of the pools' candidates that have a score.")
    merit: float = Field(
        description="Recall (without scores, coverage) x mean 1/n of the pools with the answer."
    )
    knee: bool = Field(description="True for the narrowest window with the union's highest merit.")


class PoolSweep(Result):
    """Coverage and pool size for each mass window and union of sources."""

    n_molecules: int
    without_window: dict[str, str] = Field(description=WITHOUT_WINDOW)
    cutoff: int
    floor_mda: float
    channel: str | None = Field(description="The channel whose scores were used.")
    points: list[SweepPoint]


def sweep(
    structures: StructureSources,
    truth: Source,
    molecules: Source | None = None,
    *,
    candidates: CandidateSources | None = None,
    channel: str | None = None,
    mask: Source | None = None,
    ppm: Sequence[float] = defaults.SWEEP_PPM,
    unions: Sequence[str] = (),
    floor_mda: float = defaults.MASS_FLOOR_MDA,
    metric: MetricSource = DEFAULT_METRIC,
) -> PoolSweep:
    """Measure how often the pools hold the answer, and how large they are, for several windows and sources.

    Args:
        structures: Tables with a column `smiles`, or indexes of them: one, several, or a mapping from name to table.
        truth: The answers.
        molecules: The precursors and adducts, if the truth does not have them.
        candidates: An engine's scores, by which to rank the pools.
        channel: The channel of `candidates` to rank by, if there are several.
        mask: Structures to hide, together with their tautomers, salts, hydrates and charge forms.
        ppm: The half-widths of the windows to try.
        unions: Unions of sources, each written like "a+b". By default each source is tried alone, then the
            first two, the first three and so on.
        floor_mda: The least half-width of the window, in mDa.
        metric: The metric profile whose key decides which structures are the same.
    """
    profile = profile_named(metric)
    signature, widths = sign(profile), sorted(set(np.ravel(ppm).astype(float).tolist()))
    require_widths(*widths)
    if not widths:
        raise InputError("no window was given; give at least one width (--ppm)")
    if channel is not None and candidates is None:
        raise InputError("a channel was named but no scores were given; add --candidates")
    tables = open_tables(structures, profile)
    members = _unions(unions, source_names(tables))
    answers, masked = read_truth(truth, profile), read_mask(mask)
    described = answers.molecules if molecules is None else read_molecules(molecules)
    widest = Windows.of(described, answers.ids, widths[-1], floor_mda)
    dataset = None if candidates is None else load_dataset(candidates, truth, metric=profile)
    channel = _one_channel(channel, list(dataset.listings)) if dataset else None

    found, _ = without(Structures.within(tables, widest.ranges(), profile), masked, profile)
    matched = Matched.of(found, *widest.matches(found.mass), profile)
    hit, n_molecules = hits(matched, widest.ids, answers, profile), len(widest.ids)
    score = _scores(matched.owner, matched.speakers, dataset, channel) if dataset and channel else None

    def point(union: list[str], width: float) -> SweepPoint:
        inside = replace(widest, ppm=width).holds(matched.molecule, matched.rows.mass)
        kept = matched.having(inside & matched.from_source(*union))
        owner = matched.owner[kept]
        sizes, n_hits = np.bincount(owner, minlength=n_molecules), group_sum(owner, hit[kept], n_molecules)
        coverage = float(np.mean(n_hits > 0))
        recall = mrr = scored = None
        if score is not None:
            recall, mrr = _ranked(owner, score[kept], hit[kept], n_molecules, profile.cutoff)
            scored = float(np.isfinite(score[kept]).mean()) if kept.any() else None
        chance = exact_mean(ratio(n_hits > 0, sizes)) / coverage if coverage else 0.0
        return SweepPoint(
            sources="+".join(union),
            ppm=width,
            coverage=coverage,
            size=PoolCounts.of(sizes),
            no_skill_mrr=exact_mean(no_skill(sizes, n_hits, profile.cutoff)),
            recall=recall,
            mrr=mrr,
            scored=scored,
            merit=(coverage if recall is None else recall) * chance,
            knee=False,
        )

    return PoolSweep(
        signature=signature,
        n_molecules=n_molecules,
        without_window=widest.precursors.unusable,
        cutoff=profile.cutoff,
        floor_mda=floor_mda,
        channel=channel,
        points=[each for union in members for each in _with_knee([point(union, width) for width in widths])],
    )


def _unions(written: Sequence[str], names: list[str]) -> list[list[str]]:
    if not written:
        return [[name] for name in names] + [names[:count] for count in range(2, len(names) + 1)]
    unions = [union.split("+") for union in dict.fromkeys([written] if isinstance(written, str) else written)]
    for name in (name for union in unions for name in union):
        if name not in names:
            raise InputError(f"there is no source {name!r}; {suggestion(name, names)}")
    return unions


def _one_channel(named: str | None, channels: list[str]) -> str:
    if named is None and len(channels) > 1:
        raise InputError(
            f"the candidates have several channels, {examples(channels, 12)}; name one (--channel)"
        )
    if named is not None and named not in channels:
        raise InputError(f"the candidates have no channel {named!r}; {suggestion(named, channels)}")
    return named or channels[0]


def _scores(owner: Ints, ours: Structures, dataset: Dataset, channel: str) -> Floats:
    """The channel's best score for each of our candidates, matched by key; minus infinity where it has none."""
    theirs, listing = dataset.pool, dataset.listings[channel]
    molecule = np.append(owner, theirs.molecule[listing.candidate])
    smiles = Coded.joined([ours.smiles, theirs.smiles.rows(listing.candidate)]).sorted()
    key = ours.key and theirs.key and Coded.joined([ours.key, theirs.key.rows(listing.candidate)])
    identity = identities(molecule, smiles, key, theirs.profile)
    _, structure = np.unique(pairs(molecule, identity + 1), return_inverse=True)
    best = np.full(len(structure), -np.inf)
    score = -listing.score if listing.lower_is_better and not listing.rank_only else listing.score
    np.maximum.at(best, structure[len(owner) :], score)
    return best[structure[: len(owner)]]


def _ranked(owner: Ints, score: Floats, hit: Bools, n_molecules: int, cutoff: int) -> tuple[float, float]:
    """Recall and MRR. Candidates with no score tie for last."""
    order = best_first(owner, score)
    outcome = outcome_of(
        owner[order], run_numbers(owner[order], score[order]), hit[order], n_molecules, cutoff
    )
    return exact_mean(outcome.recall), exact_mean(outcome.expected)


def _with_knee(points: list[SweepPoint]) -> list[SweepPoint]:
    """Recall x 1/n peaks where recall stops rising faster than 1/n falls."""
    # Rounded, so that the last bit of a float does not choose between equal windows.
    best = max(points, key=lambda point: round(point.merit, 12))
    return [point.model_copy(update={"knee": point is best and point.merit > 0}) for point in points]
