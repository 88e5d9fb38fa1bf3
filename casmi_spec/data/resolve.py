"""From rows to a pool: unusable rows are left out and counted, and the rest are told apart by structure."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from casmi_spec.compute.values import remembering
from casmi_spec.core.arrays import Array, Bools, Ints, best_first, stable_hashes
from casmi_spec.core.errors import InputError, counted, examples, log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Record
from casmi_spec.data.answers import Answers, answers_of
from casmi_spec.data.columns import by_candidate, side_by_side
from casmi_spec.data.declarations import Declaration
from casmi_spec.data.identity import example_texts, first_spellings, hits, identities, index_in, skeletons
from casmi_spec.data.masks import Masks
from casmi_spec.data.pool import Listing, Pool
from casmi_spec.data.priors import Priors, prior_columns
from casmi_spec.data.rows import Candidates
from casmi_spec.data.structures import as_smiles
from casmi_spec.data.truth import Truth
from casmi_spec.io.arrow import Coded, each_text


class DataSummary(Record):
    simulated_example: bool = Field(description="True for the bundled example, whose scores are simulated.")
    n_rows: int
    n_candidates: int = Field(description="Distinct structures, summed over molecules.")
    rows_without_score: int = Field(description="Left out: the score was empty, NaN or infinite.")
    rows_without_structure: int = Field(description="Left out: the SMILES is invalid or has no key.")
    rows_of_other_molecules: int = Field(description="Left out: the id is not in the truth or molecules.")
    rows_past_depth: int = Field(
        0, description="Left unread: they lie below the depth that the policy reads."
    )
    molecules_without_candidates: int
    columns_read: list[str] = Field(
        [],
        description="A sentence for each column that was read as a channel, score or prior under another name.",
    )


@dataclass(frozen=True)
class Inputs:
    """The user's tables as they were read. No candidate's structure has been looked at yet."""

    rows: Candidates
    """Those with a score, of the molecules in `ids`."""
    ids: list[str]
    profile: MetricProfile
    molecule_columns: Mapping[str, Array]
    priors: Priors | None
    summary: DataSummary
    """With the counts that are known so far."""
    truth: Truth | None = None
    masks: Masks | None = None


@dataclass(frozen=True)
class Resolved:
    rows: Candidates
    pool: Pool
    listings: dict[str, Listing]
    answers: Answers | None
    summary: DataSummary


def usable_rows(rows: Candidates, ids: list[str], *, is_example: bool) -> tuple[Candidates, DataSummary]:
    foreign = index_in(rows.molecule, ids) < 0
    unscored = ~np.isfinite(rows.score) & ~foreign
    _warn(rows, foreign, "their molecule_id is not among the molecules asked for", rows.molecule)
    _warn(rows, unscored, "their score is empty, NaN or infinite, in channel", rows.channel)
    if (foreign | unscored).all():
        raise _nothing_usable(rows)
    summary = DataSummary(
        simulated_example=is_example,
        n_rows=len(rows.score),
        n_candidates=0,
        rows_without_score=int(unscored.sum()),
        rows_without_structure=0,
        rows_of_other_molecules=int(foreign.sum()),
        molecules_without_candidates=0,
        columns_read=list(rows.notes),
    )
    return rows.without(foreign | unscored), summary


@remembering()
def resolve(inputs: Inputs, rows: Candidates) -> Resolved:
    """`rows` are the inputs' own, or those of them that lie within a depth."""
    n_unread = len(inputs.rows.score) - len(rows.score)
    rows = replace(rows, smiles=_sorted_smiles(rows.smiles))
    molecule = index_in(rows.molecule, inputs.ids)
    skeleton = None if rows.key else skeletons(rows.smiles)
    identity = identities(molecule, rows.smiles, rows.key, inputs.profile, skeleton)
    keyless = identity < 0
    _warn(rows, keyless, "their structure is unreadable or has no key", rows.smiles)
    if keyless.all():
        raise _nothing_usable(rows)
    if keyless.any():
        rows, molecule, identity = rows.without(keyless), molecule[~keyless], identity[~keyless]
    structure, speaker = first_spellings(molecule, identity, rows.smiles.codes)
    del identity
    order = _hash_order(molecule[speaker], rows.smiles.rows(speaker))
    place = np.empty(len(order), dtype=np.int32)
    place[order] = np.arange(len(order))
    candidate, speaker = place[structure], speaker[order]
    pool = Pool(
        profile=inputs.profile,
        ids=np.array(inputs.ids, dtype=object),
        molecule=molecule[speaker],
        smiles=rows.smiles.rows(speaker),
        key=rows.key and rows.key.rows(speaker),
        molecule_columns=inputs.molecule_columns,
        candidate_columns=by_candidate(rows.features, candidate),
    )
    if inputs.priors:
        columns = side_by_side(pool.candidate_columns, prior_columns(inputs.priors, pool))
        pool = replace(pool, candidate_columns=columns)
    listings = _listings(rows, candidate)
    counts = {
        "n_candidates": pool.n_candidates,
        "rows_without_structure": int(keyless.sum()),
        "rows_past_depth": n_unread,
        "molecules_without_candidates": int(
            (np.bincount(pool.molecule, minlength=pool.n_molecules) == 0).sum()
        ),
    }
    answers = None
    if inputs.truth:
        hit = hits(pool, inputs.truth, None if skeleton is None else skeleton[~keyless][speaker])
        answers = answers_of(inputs.truth, hit, pool, listings, inputs.masks)
    return Resolved(rows, pool, listings, answers, inputs.summary.model_copy(update=counts))


def _sorted_smiles(written: Coded) -> Coded:
    """Sorting first drops the structures that are not in use, so that no InChI is converted in vain."""
    used = written.sorted()
    smiles = as_smiles(used)
    return used if smiles is used else smiles.sorted()


def _listings(rows: Candidates, candidate: Ints) -> dict[str, Listing]:
    spectrum = rows.spectrum and rows.spectrum.sorted()
    listings = {}
    for name, code in sorted((name, code) for code, name in enumerate(rows.channel.distinct())):
        own = np.flatnonzero(rows.channel.codes == code).astype(np.int32)
        declared = rows.declarations.get(name, Declaration())
        listings[name] = Listing(
            candidate=candidate[own],
            score=rows.score[own],
            spectrum=spectrum.codes[own] if spectrum and not spectrum.rows(own).is_empty().all() else None,
            rank_only=name in rows.rank_only,
            row=own,
            role=declared.role,
            lower_is_better=declared.lower_is_better,
            scale=declared.scale,
        )
    return listings


def _hash_order(molecule: Ints, smiles: Coded) -> Ints:
    # 52 bits are exact as floats, which is how they are sorted.
    hashes = stable_hashes(each_text(smiles.values)) >> 11
    return best_first(molecule, hashes[smiles.codes])


def _nothing_usable(rows: Candidates) -> InputError:
    return InputError(f"{rows.name}: no row has both a score and a readable structure; check those columns")


def _warn(rows: Candidates, left_out: Bools, reason: str, shown: Coded) -> None:
    if left_out.any():
        sample = examples(example_texts(shown, left_out))
        log.warning(f"{rows.name}: left out {counted(int(left_out.sum()), 'row')}; {reason}: {sample}")
