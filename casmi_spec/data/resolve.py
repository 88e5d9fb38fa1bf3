"""From rows to a pool: unusable rows are left out and counted, and the rest are told apart by structure."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from casmi_spec.core.arrays import Bools, Ints, best_first, stable_hashes
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Record
from casmi_spec.data.candidates import Candidates
from casmi_spec.data.columns import by_candidate
from casmi_spec.data.declarations import Declaration
from casmi_spec.data.identity import example_texts, first_spellings, identities, index_in
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.io.arrow import Coded, each_text


class DataSummary(Record):
    simulated_example: bool = Field(description="True for the bundled example, whose scores are simulated.")
    n_rows: int
    n_candidates: int = Field(description="Distinct structures, summed over molecules.")
    rows_without_score: int = Field(description="Left out: the score was empty, NaN or infinite.")
    rows_without_structure: int = Field(description="Left out: the SMILES is invalid or has no key.")
    rows_of_other_molecules: int = Field(description="Left out: the id is not in the truth or molecules.")
    molecules_without_candidates: int


def resolve(
    rows: Candidates, ids: list[str], profile: MetricProfile
) -> tuple[Candidates, Pool, dict[str, Listing], DataSummary]:
    n_rows, channels = len(rows.score), rows.channel.distinct()
    foreign = index_in(rows.molecule, ids) < 0
    unscored = ~np.isfinite(rows.score) & ~foreign
    _warn(rows, foreign, "their molecule_id is not among the molecules asked for", rows.molecule)
    _warn(rows, unscored, "their score is empty, NaN or infinite, in channel", rows.channel)
    if (foreign | unscored).any():
        rows = rows.rows(~(foreign | unscored))

    rows = replace(rows, smiles=rows.smiles.sorted())
    molecule = index_in(rows.molecule, ids)
    identity = identities(molecule, rows.smiles, rows.key, profile)
    keyless = identity < 0
    _warn(rows, keyless, "their structure is unreadable or has no key", rows.smiles)
    if keyless.all():
        raise InputError(
            f"{rows.name}: no row has both a score and a readable structure; check those columns"
        )
    if keyless.any():
        rows, molecule, identity = rows.rows(~keyless), molecule[~keyless], identity[~keyless]

    structure, speaker = first_spellings(molecule, identity, rows.smiles.codes)
    del identity
    order = _hash_order(molecule[speaker], rows.smiles.rows(speaker))
    place = np.empty(len(order), dtype=np.int32)
    place[order] = np.arange(len(order))
    candidate, speaker = place[structure], speaker[order]
    pool = Pool(
        profile=profile,
        ids=np.array(ids, dtype=object),
        molecule=molecule[speaker],
        smiles=rows.smiles.rows(speaker),
        key=rows.key and rows.key.rows(speaker),
        candidate_columns=by_candidate(rows.features, candidate),
    )
    spectrum = rows.spectrum and rows.spectrum.sorted()
    listings = {}
    for name in sorted(channels):
        own = np.flatnonzero(rows.channel.codes == channels.index(name)).astype(np.int32)
        declared = rows.declarations.get(name, Declaration())
        listings[name] = Listing(
            candidate[own],
            rows.score[own],
            spectrum.codes[own] if spectrum and not spectrum.rows(own).is_empty().all() else None,
            name in rows.rank_only,
            own,
            declared.role,
            declared.lower_is_better,
            declared.scale,
        )
    summary = DataSummary(
        simulated_example=False,
        n_rows=n_rows,
        n_candidates=pool.n_candidates,
        rows_without_score=int(unscored.sum()),
        rows_without_structure=int(keyless.sum()),
        rows_of_other_molecules=int(foreign.sum()),
        molecules_without_candidates=int((np.bincount(pool.molecule, minlength=len(ids)) == 0).sum()),
    )
    return rows, pool, listings, summary


def _hash_order(molecule: Ints, smiles: Coded) -> Ints:
    # 52 bits are exact as floats, which is how they are sorted.
    hashes = stable_hashes(each_text(smiles.values)) >> 11
    return best_first(molecule, hashes[smiles.codes])


def _warn(rows: Candidates, left_out: Bools, reason: str, shown: Coded) -> None:
    if left_out.any():
        sample = examples(example_texts(shown, left_out))
        log.warning(f"{rows.name}: left out {counted(int(left_out.sum()), 'row')}; {reason}: {sample}")
