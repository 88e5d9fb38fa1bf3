"""The structure and name that are shown for a candidate, which engines may spell with different stereo."""

import numpy as np

from casmi_spec.annotation.evidence import EngineRows
from casmi_spec.chem.identifiers import inchikeys
from casmi_spec.core.arrays import Array, Bools

_KEY_LENGTH, _WITH_STEREO_LENGTH = 14, 25


def structure_columns(evidence: EngineRows) -> dict[str, Array]:
    spelling = evidence.rows.smiles.sorted()
    texts = spelling.distinct()
    known = inchikeys(texts)
    keys = np.array([known[text].text for text in texts], dtype=object)
    has_stereo = np.array([known[text].has_stereo for text in texts], dtype=bool)[spelling.codes]
    connections, isomer = (
        np.unique(keys.astype(f"U{length}"), return_inverse=True)[1][spelling.codes]
        for length in (_KEY_LENGTH, _WITH_STEREO_LENGTH)
    )
    speaker, names, channels = evidence.strongest, evidence.texts("name"), evidence.rows.channel.objects()
    # An engine that ignores stereo still gives the name of one stereoisomer, which may be the wrong one.
    may_describe = (isomer == isomer[speaker][evidence.shown]) | ~has_stereo[speaker][evidence.shown]
    # A structure drawn without stereo claims none, so it contradicts no other.
    with_stereo = evidence.first(has_stereo)[evidence.shown]
    differs = has_stereo & (connections == connections[with_stereo]) & (isomer != isomer[with_stereo])
    contested = has_stereo & np.isin(evidence.shown, evidence.shown[differs])
    others = contested & (isomer != isomer[speaker][evidence.shown])
    return {
        "name": evidence.first_text(names, may_describe),
        "smiles": np.array(texts, dtype=object)[spelling.codes[speaker]],
        "inchikey": keys[spelling.codes[speaker]],
        "database_ids": _database_ids(evidence, may_describe),
        "structure_from": channels[speaker],
        "other_stereoisomers": _listed(evidence, others, channels, names, keys[spelling.codes]),
    }


def _database_ids(evidence: EngineRows, eligible: Bools) -> Array:
    """Those of each engine's strongest row."""
    ids, channel = evidence.texts("database_ids"), evidence.rows.channel.sorted()
    by_engine = [
        evidence.first_text(ids, eligible & (channel.codes == code)) for code in range(len(channel.values))
    ]
    return np.array(
        [";".join(dict.fromkeys(filter(None, own))) for own in zip(*by_engine, strict=True)], dtype=object
    )


def _listed(evidence: EngineRows, rows: Bools, channels: Array, names: Array, keys: Array) -> Array:
    """For each candidate, text such as `sirius: Fumaric acid (VZCYOOQTPOCHFL-OWOJBTEDSA-N)`."""
    entries: dict[int, dict[tuple[str, str], str]] = {}
    for row in np.flatnonzero(rows):
        label = f"{names[row]} ({keys[row]})" if names[row] else keys[row]
        own = entries.setdefault(evidence.shown[row], {})
        own.setdefault((channels[row], keys[row]), f"{channels[row]}: {label}")
    listed = np.full(len(evidence.strongest), "", dtype=object)
    for shown, own in entries.items():
        listed[shown] = "; ".join(own.values())
    return listed
