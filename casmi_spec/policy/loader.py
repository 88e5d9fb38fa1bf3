"""Loading a policy, with errors that give the line and the nearest valid name."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from casmi_spec.core import defaults, limits
from casmi_spec.core.errors import InputError, clipped, examples, suggestion
from casmi_spec.core.files import PathLike, bundled, read_text
from casmi_spec.policy.document import Policy
from casmi_spec.policy.yaml import Document, parse_yaml

Model = TypeVar("Model", bound=BaseModel)
PolicySource = Policy | PathLike | Mapping[str, Any]
"""A policy, a path, a shipped name such as "v3", or the document as a dict."""

_MOST_PROBLEMS = 10


def shipped_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("policies").glob("*.yaml"))}


def policy_path(source: PathLike) -> Path:
    """A shipped name always means the shipped policy; `./v3` is a file of that name."""
    path = shipped_policies().get(os.fspath(source), Path(source))
    if not path.exists():
        raise InputError(
            f"{source}: no such file; give a path, or a shipped policy: {examples(shipped_policies(), 9)}"
        )
    return path


def policy_files(*sources: object) -> list[Path]:
    """The files among policy sources, which no output may replace."""
    return [policy_path(source) for source in sources if isinstance(source, str | os.PathLike)]


def read_yaml(path: Path) -> Document:
    return parse_yaml(read_text(path, limits.POLICY_BYTES), str(path))


def load_policy(source: PolicySource | None = None) -> Policy:
    """Read and validate a policy; by default, the recommended one."""
    source = defaults.POLICY if source is None else source
    if isinstance(source, Policy):
        return source
    document = (
        Document("policy", dict(source)) if isinstance(source, Mapping) else read_yaml(policy_path(source))
    )
    if isinstance(document.data, dict) and "fitted_on" in document.data:
        raise InputError(f"{document.name}: is a fitted model, not a policy; pass it as --model")
    return validated(Policy, document, context="policy file")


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
    elif kind == "union_tag_not_found":
        message = "`kind` is missing; add it"
    elif kind == "union_tag_invalid":
        path += ("kind",)
        message = f"there is no kind {clipped(context['tag'])!r}; {_nearest(context['tag'], context['expected_tags'])}"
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
