"""The shipped JSON Schemas, which scripts/generate.py writes from the models."""

import json
from typing import Any

from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.files import bundled

_SUFFIX = ".schema.json"


def schema_names() -> list[str]:
    return sorted(path.name.removesuffix(_SUFFIX) for path in bundled("schemas").glob(f"*{_SUFFIX}"))


def json_schema(name: str) -> dict[str, Any]:
    """The JSON Schema of a file or a `--json` result, such as "policy" or "evaluation".

    Args:
        name: Which schema to give. `casmi-spec schema` lists the names.
    """
    if name not in schema_names():
        raise InputError(f"there is no schema {name!r}; {suggestion(name, schema_names())}")
    schema: dict[str, Any] = json.loads(bundled(f"schemas/{name}{_SUFFIX}").read_text(encoding="utf-8"))
    return schema
