"""JSON Schemas for the documents that users write, the results that commands print, and the rows of tables."""

import json
import pkgutil
from importlib import import_module

import casmi_spec
from casmi_spec.conformance.cases import KeyCase, ScoreCase
from casmi_spec.core.profile_file import DeclaredProfile
from casmi_spec.core.results import Result
from casmi_spec.holdout.profile import HoldoutProfile
from casmi_spec.policy.document import Policy
from casmi_spec.policy.grid import Grid
from casmi_spec.pool.operators import Operators
from casmi_spec.report.page import snake_case
from scripts.table_rows import ROWS

DOCUMENTS = {
    "policy": Policy,
    "metric-profile": DeclaredProfile,
    "grid": Grid,
    "operators": Operators,
    "holdout-profile": HoldoutProfile,
    "conformance-key-case": KeyCase,
    "conformance-score-case": ScoreCase,
}


def result_models():
    for module in pkgutil.walk_packages(casmi_spec.__path__, "casmi_spec."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    models = [model for model in Result.__subclasses__() if model.__module__.startswith("casmi_spec.")]
    named = {snake_case(model.__name__).replace("_", "-"): model for model in models}
    assert len(named) == len(models), "two results share a name"
    return named


def _without_learned(schema):
    """A policy file may not hold what `fit` learns, so its schema offers neither the fields nor their types."""
    for definition in schema["$defs"].values():
        definition.get("properties", {}).pop("learned", None)
    while unused := [name for name in schema["$defs"] if f'"#/$defs/{name}"' not in json.dumps(schema)]:
        for name in unused:
            del schema["$defs"][name]
    return schema


def schema_files():
    schemas = {
        name: model.model_json_schema() for name, model in (DOCUMENTS | ROWS | result_models()).items()
    }
    _without_learned(schemas["policy"])
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | schema, indent=1) + "\n"
        for name, schema in schemas.items()
    }
