"""A scorer as another team would write it, with pandas and RDKit and none of casmi-spec, and its mistakes.

As a program: `outsider.py key|score MISTAKE [SUBMISSION TRUTH]`, where MISTAKE may be `none`.
"""

import sys
from functools import cache

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors
from rdkit.Chem.MolStandardize import rdMolStandardize

KEY_MISTAKES = (
    *("no-stereo-removal", "no-tautomer-step", "tautomer-cap", "transform-cap", "salts-stripped"),
    *("charges-removed", "rewritten-before-keying", "failed-keys-equal"),
)
SCORE_MISTAKES = (
    *("duplicates-dropped", "invalid-dropped", "empty-pieces-ranked", "silent-cut", "missing-left-out"),
    *("formula-prefilter", "first-answer-only", "last-hit-counts", "ids-normalised", "bad-files-accepted"),
)


def key(smiles, *mistakes):
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
        found = molecule and _key(smiles, molecule, mistakes)
    return found or ("FAILED" if "failed-keys-equal" in mistakes else "")


def _key(smiles, molecule, mistakes):
    """Steps that would change nothing are skipped, so that the mistakes share their slow keys."""
    steps = {
        "no-stereo-removal": any(mark in smiles for mark in "@/\\"),
        "salts-stripped": "." in smiles,
        "charges-removed": any(atom.GetFormalCharge() for atom in molecule.GetAtoms()),
    }
    return _cached_key(
        smiles, frozenset(m for m in mistakes if m in KEY_MISTAKES[:-1] and steps.get(m, True))
    )


@cache
def _cached_key(smiles, mistakes):
    molecule = Chem.MolFromSmiles(smiles)
    if "rewritten-before-keying" in mistakes:
        molecule = Chem.MolFromSmiles(Chem.MolToSmiles(molecule))
    enumerator = rdMolStandardize.TautomerEnumerator()
    if "salts-stripped" in mistakes:
        molecule = rdMolStandardize.LargestFragmentChooser().choose(molecule)
    if "charges-removed" in mistakes:
        molecule = rdMolStandardize.Uncharger().uncharge(molecule)
    if "no-stereo-removal" not in mistakes:
        Chem.RemoveStereochemistry(molecule)
    if "tautomer-cap" in mistakes:
        enumerator.SetMaxTautomers(250)
    if "transform-cap" in mistakes:
        enumerator.SetMaxTransforms(250)
    if "no-tautomer-step" not in mistakes:
        molecule = enumerator.Canonicalize(molecule)
    return Chem.MolToInchiKey(molecule)[:14]


def _formula(smiles):
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
    return molecule and rdMolDescriptors.CalcMolFormula(molecule)


def _cells(path, mistakes):
    import pandas as pd

    table = pd.read_csv(path, dtype=str)
    if "bad-files-accepted" in mistakes:
        table = table.rename(columns=str.lower).dropna(subset=["molecule_id", "smiles"])
    elif (
        table.empty or table[["molecule_id", "smiles"]].isna().any().any() or not table.molecule_id.is_unique
    ):
        raise ValueError("no rows, a null cell or a repeated id")
    ids = table.molecule_id.str.strip().str.lower() if "ids-normalised" in mistakes else table.molecule_id
    return dict(zip(ids, table.smiles, strict=True))


def _guesses(cell, mistakes):
    pieces = [piece.strip() for piece in cell.split(";")]
    count = sum(map(bool, pieces))
    if (not count and "bad-files-accepted" not in mistakes) or (count > 25 and "silent-cut" not in mistakes):
        raise ValueError(f"{count} guesses")
    guesses = (pieces if "empty-pieces-ranked" in mistakes else list(filter(None, pieces)))[:25]
    if "invalid-dropped" in mistakes:
        guesses = [guess for guess in guesses if key(guess)]
    if "duplicates-dropped" in mistakes:
        first = {}
        for index, guess in enumerate(guesses):
            first.setdefault(key(guess) or index, guess)
        guesses = list(first.values())
    return guesses


def score(submission, truth, *mistakes):
    lists = {molecule: _guesses(cell, mistakes) for molecule, cell in _cells(submission, mistakes).items()}
    scores = []
    for molecule, cell in _cells(truth, set(mistakes) - {"bad-files-accepted"}).items():
        answers = [answer.strip() for answer in cell.split(",")][
            : 1 if "first-answer-only" in mistakes else None
        ]
        accepted = {key(answer, *mistakes) for answer in answers} - {""}
        if not accepted:
            raise ValueError("an answer has no key")
        hits = [
            rank
            for rank, guess in enumerate(lists.get(molecule, []), start=1)
            if ("formula-prefilter" not in mistakes or _formula(guess) in map(_formula, answers))
            and key(guess, *mistakes) in accepted
        ]
        if molecule in lists or "missing-left-out" not in mistakes:
            scores.append(1 / hits[-1 if "last-hit-counts" in mistakes else 0] if hits else 0)
    return sum(scores) / max(len(scores), 1)


if __name__ == "__main__":
    job, mistake, *paths = sys.argv[1:]
    if job == "key":
        print(*(key(line.strip(), mistake) for line in sys.stdin), sep="\n")
    else:
        print("MRR:", score(*paths, mistake))
