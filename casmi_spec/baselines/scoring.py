"""Scoring all molecules on all cores, and laying each run out as a candidates table."""

import json
import pickle
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.baselines.candidate_facts import Scores, best_first
from casmi_spec.baselines.channels import Proposed, Scorer
from casmi_spec.baselines.library_search import Library
from casmi_spec.baselines.queries import QueryIon
from casmi_spec.baselines.spread import spread
from casmi_spec.compute.task import Task
from casmi_spec.core.arrays import Bools
from casmi_spec.core.files import writing
from casmi_spec.io.arrow import from_numpy, from_texts, take

# Each channel's role, and its highest score where it has one.
CHANNELS = {
    "library": ("library", 1.0),
    "neighbours": ("database", None),
    "fragments": ("database", 1.0),
    "analog": ("expansion", None),
    "analog_fragments": ("expansion", 1.0),
}
_SHARED = "shared.pickle"
# For one molecule: with each structure of the library, and with each candidate or parent.
_SECONDS_TO_SEARCH, _SECONDS_TO_SCORE = 5e-8, 3e-4


@dataclass(frozen=True)
class SearchScope:
    """What one run may see."""

    proposed: dict[str, Proposed]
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
    ions, proposals = pickle.loads(_job(folder, molecule).read_bytes())
    scorer = Scorer(ions, library, ppm, floor_mda)
    return json.dumps([scorer.channels(*run, budget) for run in zip(proposals, hidden, strict=True)])


def score_runs(
    ions: dict[str, list[QueryIon]],
    runs: Sequence[SearchScope],
    index: Path | None,
    ppm: float,
    floor_mda: float,
    budget: int,
) -> list[ChannelScores]:
    n_candidates = sum(len(own.known) + len(own.parents) for own in runs[0].proposed.values())
    seconds = _SECONDS_TO_SEARCH * (len(runs[0].hidden) + 1) + _SECONDS_TO_SCORE * n_candidates / len(ions)
    # Workers are sent only text, so the arrays reach them through files.
    with writing(tempfile.gettempdir()), tempfile.TemporaryDirectory(prefix="casmi-spec-") as folder:
        Path(folder, _SHARED).write_bytes(pickle.dumps((index, [run.hidden for run in runs])))
        for name, own in ions.items():
            proposals = [run.proposed.get(name, Proposed([], {})) for run in runs]
            _job(folder, name).write_bytes(pickle.dumps((own, proposals)))
        task = Task("molecules", f"{__name__}:score_molecule", seconds, (folder, ppm, floor_mda, budget))
        try:
            answers = spread(task, sorted(ions, key=lambda name: ions[name][0].reference_mz))
        finally:
            _shared.cache_clear()
    scored = {name: json.loads(answers[name]) for name in sorted(ions)}
    return [
        ChannelScores(
            _table({name: own[at][0] for name, own in scored.items()}),
            {name: own[at][1] for name, own in scored.items() if own[at][1]},
        )
        for at in range(len(runs))
    ]


def _table(scores: dict[str, dict[str, Scores]]) -> pa.Table:
    lists = [
        (name, channel, own[channel])
        for name, own in scores.items()
        for channel in CHANNELS
        if channel in own
    ]
    owner = np.repeat(np.arange(len(lists)), [len(listed) for *_, listed in lists])
    rows = [(text, listed[text]) for *_, listed in lists for text in best_first(listed)]
    scale = from_numpy(np.array([CHANNELS[channel][1] or np.nan for _, channel, _ in lists])[owner])
    return pa.table(
        {
            "molecule_id": take(from_texts([name for name, *_ in lists]), owner),
            "channel": take(from_texts([channel for _, channel, _ in lists]), owner),
            "smiles": from_texts([text for text, _ in rows]),
            # The last digits of a sum depend on its order, and must not part a tie.
            "score": from_numpy(np.array([float(f"{score:.6g}") for _, score in rows])),
            "role": take(from_texts([CHANNELS[channel][0] for _, channel, _ in lists]), owner),
            "score_scale": pc.if_else(pc.is_nan(scale), pa.nulls(len(scale), scale.type), scale),
        }
    )
