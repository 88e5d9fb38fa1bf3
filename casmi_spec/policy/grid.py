"""A policy with some of its fields set to each combination of declared values."""

import copy
import math
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import JsonValue, RootModel

from casmi_spec.core.document import read_yaml, validated
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.files import PathLike
from casmi_spec.core.yaml import Document
from casmi_spec.policy.document import Policy

GridSource = Mapping[str, Sequence[Any]] | PathLike
MOST_SETTINGS = 2_000


class Grid(RootModel[dict[str, list[JsonValue]]]):
    """The values to try, by dotted path into the policy. A rule is named by its name or its index from 0."""


def load_grid(source: GridSource) -> dict[str, list[JsonValue]]:
    document = Document("grid", dict(source)) if isinstance(source, Mapping) else read_yaml(Path(source))
    return validated(Grid, document).root


def settings_of(policy: Policy, grid: Mapping[str, Sequence[Any]]) -> list[tuple[dict[str, Any], Policy]]:
    count = math.prod(map(len, grid.values())) if grid else 0
    if not 0 < count <= MOST_SETTINGS:
        raise InputError(
            f"the grid has {count:,} settings; declare 1 to {MOST_SETTINGS:,}, such as --set ranking.penalty=5,15,50"
        )
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [(setting, _with(policy, setting)) for setting in settings]


def _with(policy: Policy, setting: Mapping[str, Any]) -> Policy:
    document = policy.document()
    for path, value in setting.items():
        *parents, last = path.split(".")
        holder = document
        for step in parents:
            holder = holder[_step(holder, step, path, must_exist=True)]
        holder[_step(holder, last, path, must_exist=False)] = copy.deepcopy(value)
    changed = validated(Policy, Document(f"the setting {dict(setting)}", document), context="policy file")
    if changed.metric != policy.metric:
        raise InputError("the metric cannot be tuned: scores under different metrics do not compare")
    return changed


def _step(holder: Any, step: str, path: str, *, must_exist: bool) -> Any:
    choices: dict[str, Any] = {}
    if isinstance(holder, dict):
        choices = {key: key for key in holder} | ({} if must_exist else {step: step})
    elif isinstance(holder, list):
        for index, item in enumerate(holder):
            label = item.get("name", item.get("match", index)) if isinstance(item, dict) else index
            choices |= {str(index): index, str(label): index}
    if step not in choices:
        raise InputError(f"{path}: the policy has no {step!r} there; {suggestion(step, choices)}")
    return choices[step]
