"""The plain ways of doing each job, on one core, as programs: `python baselines.py NAME FILE...`.

They use RDKit directly and nothing of casmi-spec, so they also check its results.
"""

import csv
import json
import math
import sys
from collections import Counter
from functools import cache

from rdkit import Chem, RDLogger
from rdkit.Chem.MolStandardize import rdMolStandardize

RDLogger.DisableLog("rdApp.*")
ENUMERATOR = rdMolStandardize.TautomerEnumerator()


def key(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    if molecule is None:
        return ""
    Chem.RemoveStereochemistry(molecule)
    try:
        return Chem.MolToInchiKey(ENUMERATOR.Canonicalize(molecule))[:14]
    except (ValueError, RuntimeError):
        return ""


def heavy_elements(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    return molecule and Counter(
        atom.GetAtomicNum() for atom in molecule.GetAtoms() if atom.GetAtomicNum() > 1
    )


def cells(path):
    with open(path, newline="") as file:  # noqa: PTH123
        return {row["molecule_id"]: row["smiles"] for row in csv.DictReader(file)}


def score(submission, truth):
    """The official procedure: skip guesses with other element counts, and key the rest until the first hit."""
    lists, scores = cells(submission), []
    for molecule, answer in cells(truth).items():
        wanted, elements = key(answer), heavy_elements(answer)
        guesses = enumerate(lists[molecule].split(";") if molecule in lists else [], 1)
        scores.append(
            next(
                (
                    1 / at
                    for at, guess in guesses
                    if heavy_elements(guess) == elements and key(guess) == wanted
                ),
                0,
            )
        )
    return {"mrr": math.fsum(scores) / len(scores)}


def duplicates(submission):
    """Key every distinct guess."""
    remembered, found = cache(key), []
    for molecule, cell in cells(submission).items():
        keys = [remembered(guess) for guess in cell.split(";")]
        found += [[molecule, at] for at, own in enumerate(keys, 1) if own and own in keys[: at - 1]]
    return {"duplicates": sorted(found)}


def keys(path):
    """Key every line."""
    with open(path) as file:  # noqa: PTH123
        return {"keys": [key(line.strip()) for line in file]}


if __name__ == "__main__":
    print(json.dumps({"score": score, "duplicates": duplicates, "keys": keys}[sys.argv[1]](*sys.argv[2:])))
