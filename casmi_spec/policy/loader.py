"""Loading a policy from a file, a shipped name or a dict."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from casmi_spec.core import defaults
from casmi_spec.core.document import read_yaml, validated
from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import PathLike, bundled
from casmi_spec.core.profiles import is_yaml_file
from casmi_spec.core.yaml import Document
from casmi_spec.policy.document import Policy

PolicySource = Policy | PathLike | Mapping[str, Any]
"""A policy, a path, a shipped name such as "v3", or the document as a dict."""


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


def load_policy(source: PolicySource | None = None) -> Policy:
    """Read and validate a policy.

    Args:
        source: Its path, a shipped name such as "v4", or its fields as a dict. The default is the recommended one.
    """
    source = defaults.POLICY if source is None else source
    if isinstance(source, Policy):
        return source
    document = (
        Document("policy", dict(source)) if isinstance(source, Mapping) else read_yaml(policy_path(source))
    )
    if isinstance(document.data, dict) and "fitted_on" in document.data:
        raise InputError(f"{document.name}: is a fitted model, not a policy; pass it as --model")
    if document.text and isinstance(document.data, dict) and is_yaml_file(document.data.get("metric")):
        document.data["metric"] = str(Path(document.name).parent / document.data["metric"])
    return validated(Policy, document, context="policy file")
