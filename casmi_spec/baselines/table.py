"""One run's scores as a candidates table."""

import numpy as np
import pyarrow as pa

from casmi_spec.baselines.candidate_facts import Scores, best_first
from casmi_spec.io.arrow import from_numpy, from_texts, null_where, take

# Each channel's role, and its highest score where it has one.
_CHANNELS = {
    "library": ("library", 1.0),
    "neighbours": ("database", None),
    "fragments": ("database", 1.0),
    "analog": ("expansion", None),
    "analog_fragments": ("expansion", 1.0),
}


def candidates_table(scores: dict[str, dict[str, Scores]], adducts: dict[str, dict[str, str]]) -> pa.Table:
    """Both are by molecule. `adducts` holds those of the candidates that were scored under a rarer one."""
    lists = [
        (name, channel, own[channel])
        for name, own in scores.items()
        for channel in _CHANNELS
        if channel in own
    ]
    owner = np.repeat(np.arange(len(lists)), [len(listed) for *_, listed in lists])
    rows = [
        (text, listed[text], adducts[name].get(text, ""))
        for name, _, listed in lists
        for text in best_first(listed)
    ]
    scale = np.array([_CHANNELS[channel][1] or np.nan for _, channel, _ in lists])[owner]
    table = pa.table(
        {
            "molecule_id": take(from_texts([name for name, *_ in lists]), owner),
            "channel": take(from_texts([channel for _, channel, _ in lists]), owner),
            "smiles": from_texts([text for text, *_ in rows]),
            # The last digits of a sum depend on its order, and must not part a tie.
            "score": from_numpy(np.array([float(f"{score:.6g}") for _, score, _ in rows])),
            "role": take(from_texts([_CHANNELS[channel][0] for _, channel, _ in lists]), owner),
            "score_scale": null_where(from_numpy(scale), np.isnan(scale)),
        }
    )
    named = [adduct for *_, adduct in rows]
    return table.append_column("adduct", from_texts(named)) if any(named) else table
