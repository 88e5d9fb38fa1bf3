"""The stamp that marks a Parquet file's `key` column as ours, and so as safe to trust."""

import json
from contextlib import suppress

import pyarrow as pa

from casmi_spec.chem.release import rdkit_version
from casmi_spec.core.errors import log
from casmi_spec.core.profiles import MetricProfile
from casmi_spec.core.results import Signature
from casmi_spec.io.table import Table

_FIELD = b"casmi_spec"
_FORMAT_VERSION = 1


def stamped(data: pa.Table, signature: Signature) -> pa.Table:
    stamp = json.dumps({"format_version": _FORMAT_VERSION, "signature": signature.model_dump()})
    return data.replace_schema_metadata({_FIELD: stamp})


def has_trusted_keys(table: Table, profile: MetricProfile) -> bool:
    """True only for keys stamped under this profile and this RDKit release."""
    written = (table.data.schema.metadata or {}).get(_FIELD)
    if written is None or "key" not in table:
        return False
    with suppress(ValueError, KeyError, TypeError):
        signature = json.loads(written)["signature"]
        if (signature["metric"], signature["rdkit"]) == (profile.key_recipe, rdkit_version()):
            return True
    log.warning(f"{table.name}: its keys are from another profile or RDKit release, and are not used")
    return False
