"""Repairing a submission. No SMILES is rewritten, and no guess that could score moves down or out."""

from collections.abc import Sequence
from itertools import chain

from casmi_spec.auditor.errors import near_ids
from casmi_spec.auditor.findings import Change
from casmi_spec.auditor.guesses import joined_guesses, split_around_inchis
from casmi_spec.auditor.long_form import in_rank_order
from casmi_spec.auditor.repeats import earlier_with_same_key
from casmi_spec.auditor.shape import Shape, intended_shape
from casmi_spec.chem import lookup
from casmi_spec.core.errors import InputError
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.data.submission import FALLBACK_GUESS, Submission
from casmi_spec.io.nulls import NULL_WORDS

Lists = dict[str, list[str]]


def repaired(
    submission: Submission, ids: Sequence[str] | None, profile: MetricProfile
) -> tuple[Lists, list[Change]]:
    if submission.encoding_error:
        raise submission.encoding_error
    shape = intended_shape(submission)
    if shape is None:
        raise InputError(
            f"{submission.name}: cannot be repaired: it has no columns like molecule_id and smiles"
        )
    if line := shape.submission.unclosed_quote:
        raise InputError(f"{submission.name}:{line}: cannot be repaired: a quote is never closed; close it")
    changes = [Change(action=f"corrected: {mistake}") for mistake in shape.mistakes]
    lists = _gathered(shape, changes)
    if ids is not None:
        lists = _with_ids(lists, ids, changes)
    if not lists:
        raise InputError(f"{submission.name}: cannot be repaired: it has no row with an id")
    lists = _useful(_unjoined(_without_inchis(lists, changes), changes), profile, changes)
    for molecule, guesses in lists.items():
        if not guesses:
            guesses.append(FALLBACK_GUESS)
            changes.append(Change(action="filled an empty row", molecule_id=molecule, smiles=FALLBACK_GUESS))
    return lists, changes


def _gathered(shape: Shape, changes: list[Change]) -> Lists:
    """One list for each molecule, from however many rows and columns it was spread over."""
    header = shape.submission.header.fields
    used = {shape.id_column, *shape.guess_columns}
    changes += [
        Change(action=f"dropped the column {name!r}") for at, name in enumerate(header) if at not in used
    ]
    lists: Lists = {}
    for row in shape.submission.rows:
        lists.setdefault(row.cell(shape.id_column), [])
    seen = set()
    for row in in_rank_order(shape):
        molecule = row.cell(shape.id_column)
        cells = [row.cell(column) for column in shape.guess_columns]
        if surplus := [cell for cell in row.fields[len(header) :] if cell.strip()]:
            if shape.guess_columns[-1] != len(header) - 1:
                raise InputError(
                    f"{shape.submission.name}:{row.line}: cannot be repaired: the row has more fields than "
                    "the header, and it is unclear which are guesses; join them with ';'"
                )
            changes.append(Change(action="read surplus fields as guesses", molecule_id=molecule))
        if molecule in seen and molecule not in NULL_WORDS:
            changes.append(Change(action="merged a repeated row", molecule_id=molecule))
        seen.add(molecule)
        lists[molecule] += split_around_inchis([cell for cell in cells + surplus if cell not in NULL_WORDS])
    for molecule in sorted(NULL_WORDS.intersection(lists)):
        changes.append(Change(action="dropped the rows with no id", smiles=";".join(lists.pop(molecule))))
    return lists


def _with_ids(lists: Lists, ids: Sequence[str], changes: list[Change]) -> Lists:
    expected = set(ids)
    unknown = [molecule for molecule in lists if molecule not in expected]
    meant = near_ids(unknown, [molecule for molecule in ids if molecule not in lists])
    if len(unknown) == len(lists) > 0 and not meant:
        raise InputError(
            "cannot be repaired: none of the submission's ids is expected; is --ids the right file?"
        )
    kept: Lists = {}
    for molecule, guesses in lists.items():
        if molecule in meant:
            changes.append(Change(action="corrected an id's case or spaces", molecule_id=molecule))
        elif molecule not in expected:
            changes.append(Change(action="dropped a row with an unknown id", molecule_id=molecule))
            continue
        kept.setdefault(meant.get(molecule, molecule), []).extend(guesses)
    changes += [
        Change(action="added a missing id", molecule_id=molecule) for molecule in ids if molecule not in kept
    ]
    return kept | {molecule: [] for molecule in ids if molecule not in kept}


def _without_inchis(lists: Lists, changes: list[Change]) -> Lists:
    """The contest reads an InChI as an invalid guess. Its SMILES takes the same slot."""
    smiles = lookup.inchis_as_smiles(set(chain.from_iterable(lists.values())))
    if not smiles:
        return lists
    changes += [
        Change(action="converted an InChI to SMILES", molecule_id=molecule, smiles=guess)
        for molecule, guesses in lists.items()
        for guess in guesses
        if guess in smiles
    ]
    return {molecule: [smiles.get(guess, guess) for guess in guesses] for molecule, guesses in lists.items()}


def _unjoined(lists: Lists, changes: list[Change]) -> Lists:
    """The first piece keeps the slot and the others go last, so that no other guess moves down."""
    pieces = joined_guesses(set(chain.from_iterable(lists.values())))
    if not pieces:
        return lists
    split = {}
    for molecule, guesses in lists.items():
        joined = [guess for guess in guesses if guess in pieces]
        changes += [
            Change(action="split joined guesses", molecule_id=molecule, smiles=guess) for guess in joined
        ]
        heads = [pieces[guess][0] if guess in pieces else guess for guess in guesses]
        split[molecule] = heads + [piece for guess in joined for piece in pieces[guess][1:]]
    return split


def _useful(lists: Lists, profile: MetricProfile, changes: list[Change]) -> Lists:
    outline = lookup.outlines(chain.from_iterable(lists.values()))
    twins = earlier_with_same_key(list(lists.values()), profile)
    useful: Lists = {}
    for (molecule, guesses), twin_of in zip(lists.items(), twins, strict=True):
        kept = useful[molecule] = []
        for index, guess in enumerate(guesses):
            if outline[guess].status != "ok":
                action = "dropped a guess with no key"
            elif index in twin_of:
                action = "dropped a duplicate guess"
            elif profile.longer_lists_rejected and len(kept) == profile.cutoff:
                action = f"dropped a guess past slot {profile.cutoff}"
            else:
                kept.append(guess)
                continue
            changes.append(Change(action=action, molecule_id=molecule, smiles=guess))
    return useful
