"""Strict documents (policies, models, operator files), with errors that give the line and the nearest valid name."""

import json
import re
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, clipped, suggestion
from casmi_spec.core.files import read_text
from casmi_spec.core.results import Record
from casmi_spec.core.yaml import Document, parse_yaml

Model = TypeVar("Model", bound=BaseModel)
_MOST_PROBLEMS = 10


class StrictModel(Record):
    """A part of a document that users write: no value is converted, and no key is ignored."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, dict):
            known = {field.alias or name for name, field in cls.model_fields.items()}
            if info.context == "policy file":
                known.discard("learned")
            for key in data:
                if key not in known and (key == "learned" or key not in cls.model_fields):
                    hint = suggestion(str(key), known - {"learned"})
                    raise PydanticCustomError(
                        "unknown_key", "unknown key; {hint}", {"key": key, "hint": hint}
                    )
        return data

    def __setstate__(self, state: dict[Any, Any]) -> None:
        # In a worker that has only unpickled a stage, pydantic 2.11 could not otherwise serialise it.
        type(self).model_rebuild()
        super().__setstate__(state)

    def having(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


def read_yaml(path: Path) -> Document:
    return parse_yaml(read_text(path, limits.POLICY_BYTES), str(path))


def read_json(path: Path, limit: int) -> Document:
    try:
        return Document(str(path), json.loads(read_text(path, limit)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: is not JSON ({error.msg}); is it the right file?") from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply; is it the right file?") from None


def validated(model: type[Model], document: Document, context: str | None = None) -> Model:
    if not isinstance(document.data, dict):
        raise InputError(f"{document.name}:1: must be a mapping of `key: value` lines")
    try:
        return model.model_validate(document.data, context=context)
    except ValidationError as failure:
        problems = dict.fromkeys(_problem(error, document) for error in failure.errors()[:_MOST_PROBLEMS])
        raise InputError("\n".join(problems)) from None


def _problem(error: ErrorDetails, document: Document) -> str:
    context, path, kind = error.get("ctx", {}), error["loc"], error["type"]
    message = error["msg"].removeprefix("Value error, ")
    if kind == "unknown_key":
        path += (context["key"],)
    elif kind == "rule":
        path += context["path"]
    elif kind == "missing":
        message = f"`{path[-1]}` is missing; add it"
    elif kind == "literal_error" and path[-1:] in (("schema_version",), ("format_version",)):
        message = f"this release reads version {context['expected']}; a higher one needs a newer casmi-spec"
    elif kind == "literal_error" and isinstance(error["input"], str):
        message = (
            f"{clipped(error['input'])!r} is not allowed; {_nearest(error['input'], context['expected'])}"
        )
    elif kind in ("model_type", "model_attributes_type", "dict_type"):
        message = "must be a mapping of `key: value`"
    elif not isinstance(error["input"], dict | list) and kind != "value_error":
        message = f"{message.replace('Input should', 'should')}, not {clipped(repr(error['input']))}"
    where, dotted = document.locate(path)
    return f"{where}: {dotted + ': ' if dotted else ''}{message}"


def _nearest(written: str, quoted_names: str) -> str:
    return suggestion(written, re.findall(r"'([^']*)'", quoted_names))
