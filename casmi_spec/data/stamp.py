"""The stamp that vouches for a table's `key` column.

It holds the metric, the RDKit release, and a digest of the structures and their keys. Keys are trusted only if
all three match, so a table that was edited, or whose keys came from another column, is keyed afresh.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from itertools import chain

import numpy as np
import pyarrow as pa

from casmi_spec.chem.release import rdkit_version
from casmi_spec.core.errors import log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Signature
from casmi_spec.io.arrow import as_text
from casmi_spec.io.layout import Layout
from casmi_spec.io.read import stream_table
from casmi_spec.io.source import OneSource
from casmi_spec.io.table import Table

_FIELD = b"casmi_spec"
_FORMAT_VERSION = 2
_LAYOUT = Layout(("smiles",), ("key",))


def digest_of(pieces: Iterable[pa.Table]) -> str:
    """Of the columns `smiles` and `key`. It does not depend on where the pieces are cut."""
    hashes = {name: (sha256(), sha256()) for name in ("smiles", "key")}
    for piece in pieces:
        for name, (lengths, characters) in hashes.items():
            for chunk in filter(len, piece[name].chunks):
                text = as_text(chunk).cast(pa.large_string())
                ends = np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)
                lengths.update(np.diff(ends).astype("<u4").tobytes())
                characters.update(memoryview(text.buffers()[2] or b"")[ends[0] : ends[-1]])
    return sha256(b"".join(part.digest() for parts in hashes.values() for part in parts)).hexdigest()


def stamped(data: pa.Table, signature: Signature, digest: str | None = None) -> pa.Table:
    """Give the `digest` of the whole table if this is a piece of one, or if its columns have other names."""
    stamp = {
        "format_version": _FORMAT_VERSION,
        "signature": signature.model_dump(),
        "digest": digest or digest_of([data]),
    }
    return data.replace_schema_metadata({_FIELD: json.dumps(stamp)})


def has_trusted_keys(table: Table, profile: MetricProfile) -> bool:
    """For a whole table."""
    return _vouched_for(table, [table.data], profile)


def streams_trusted_keys(source: OneSource, profile: MetricProfile) -> bool:
    """For a table that is too large to hold. If it has a stamp, it is read through once."""
    pieces = stream_table(source, _LAYOUT)
    first = next(pieces)
    return _vouched_for(first, (piece.data for piece in chain([first], pieces)), profile)


def _vouched_for(table: Table, pieces: Iterable[pa.Table], profile: MetricProfile) -> bool:
    written = (table.data.schema.metadata or {}).get(_FIELD)
    if written is None or "key" not in table or "smiles" not in table:
        return False
    doubt = "its stamp cannot be read"
    with suppress(ValueError, KeyError, TypeError, AttributeError, pa.ArrowNotImplementedError):
        stamp = json.loads(written)
        if (stamp["signature"]["metric"], stamp["signature"]["rdkit"]) != (
            profile.key_recipe,
            rdkit_version(),
        ):
            doubt = "it was keyed for another metric or RDKit release"
        elif "digest" not in stamp:
            doubt = "it was keyed by version 0.1.0, which did not record the structures that it keyed"
        elif stamp["digest"] == digest_of(pieces):
            return True
        else:
            doubt = (
                "its structures are not those that were keyed (it was edited, or another column was keyed)"
            )
    log.warning(
        f"{table.name}: {doubt}, so its keys are computed again; run `casmi-spec keys` on it to save time"
    )
    return False
