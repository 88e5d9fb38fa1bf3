"""Scoring all molecules on all cores."""

import json
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import pyarrow as pa

from casmi_spec.baselines.candidate_facts import Scores
from casmi_spec.baselines.channels import Proposed, Scorer
from casmi_spec.baselines.interpretations import Interpretation
from casmi_spec.baselines.library_search import Library
from casmi_spec.baselines.table import candidates_table
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.core.arrays import Bools
from casmi_spec.core.files import writing
from casmi_spec.core.settings import settings

_LIBRARY_HITS = 100
_SHARED = "shared.pickle"
# For one molecule: with each structure of the library, and with each candidate or parent.
_SECONDS_TO_SEARCH, _SECONDS_TO_SCORE = 5e-8, 3e-4


@dataclass(frozen=True)
class SearchScope:
    """What one run may see."""

    proposed: dict[str, Proposed]
    """By the name of each interpretation."""
    hidden: Bools
    """For each structure of the library's index."""


@dataclass(frozen=True)
class ChannelScores:
    table: pa.Table
    cut_off: dict[str, int]
    """For each molecule that reached the budget, the candidates that were left unfragmented."""


def _job(folder: str, molecule: str) -> Path:
    return Path(folder, sha256(molecule.encode()).hexdigest())


@lru_cache(maxsize=1)
def _shared(folder: str) -> tuple[Library | None, list[Bools]]:
    index, hidden = pickle.loads(Path(folder, _SHARED).read_bytes())
    return index and Library.open(index), hidden


def score_molecule(molecule: str, folder: str, ppm: float, floor_mda: float, budget: int) -> str:
    library, hidden = _shared(folder)
    interpretations, proposals = pickle.loads(_job(folder, molecule).read_bytes())
    channels: list[dict[str, Scores]] = [defaultdict(dict) for _ in hidden]
    n_cut_off = [0] * len(hidden)
    adducts: dict[str, str] = {}
    if library:
        # Spectra that name no adduct are compared with those of every adduct, so one search serves.
        similarity = library.same_precursor(interpretations[0].ions, ppm, floor_mda)
        for run, mask in enumerate(hidden):
            channels[run]["library"] = library.ranked(similarity, mask, _LIBRARY_HITS)
    # The likeliest goes last, so that its score stands for a candidate that two of them hold.
    for each in reversed(interpretations):
        scorer = Scorer(each.ions, library)
        for run, proposed in enumerate(proposals[each.name]):
            scored, n_left = scorer.channels(proposed, hidden[run], budget)
            n_cut_off[run] += n_left
            adduct = "" if each is interpretations[0] else each.ions[0].notation
            for channel, scores in scored.items():
                adducts |= dict.fromkeys(scores, adduct if len(each.ions) == 1 else "")
                channels[run][channel] |= {text: each.weight * score for text, score in scores.items()}
    return json.dumps(
        {
            "channels": channels,
            "n_cut_off": n_cut_off,
            "adducts": {text: own for text, own in adducts.items() if own},
        }
    )


def score_runs(
    molecules: dict[str, list[Interpretation]],
    runs: Sequence[SearchScope],
    index: Path | None,
    ppm: float,
    floor_mda: float,
    budget: int,
) -> list[ChannelScores]:
    n_candidates = sum(len(own.known) + len(own.parents) for own in runs[0].proposed.values())
    seconds = _SECONDS_TO_SEARCH * (len(runs[0].hidden) + 1) + _SECONDS_TO_SCORE * n_candidates / len(
        molecules
    )
    # Workers are sent only text, so the arrays reach them through files.
    with writing(tempfile.gettempdir()), tempfile.TemporaryDirectory(prefix="casmi-spec-") as folder:
        Path(folder, _SHARED).write_bytes(pickle.dumps((index, [run.hidden for run in runs])))
        for name, own in molecules.items():
            proposals = {
                each.name: [run.proposed.get(each.name, Proposed([], {})) for run in runs] for each in own
            }
            _job(folder, name).write_bytes(pickle.dumps((own, proposals)))
        task = Task("molecules", f"{__name__}:score_molecule", seconds, (folder, ppm, floor_mda, budget))
        try:
            # The values depend on the files, so they must stay out of the cache.
            with settings(cache=False):
                answers = compute(task, sorted(molecules, key=lambda name: molecules[name][0].masses[0]))
        finally:
            _shared.cache_clear()
    scored = {name: json.loads(answers[name]) for name in sorted(molecules)}
    adducts = {name: own["adducts"] for name, own in scored.items()}
    return [
        ChannelScores(
            candidates_table({name: own["channels"][at] for name, own in scored.items()}, adducts),
            {name: own["n_cut_off"][at] for name, own in scored.items() if own["n_cut_off"][at]},
        )
        for at in range(len(runs))
    ]
