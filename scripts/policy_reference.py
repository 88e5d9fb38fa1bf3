"""The policy reference page, from the stages' own docstrings and fields."""

import inspect
import json
from typing import get_args

from casmi_spec.core.profile_file import DeclaredProfile
from casmi_spec.policy.document import Policy
from casmi_spec.stages.channels import ChannelRule
from casmi_spec.stages.conditions import AllOf, AnyOf, Not, Predicate
from casmi_spec.stages.features import FEATURES
from casmi_spec.stages.gates import GATES, Gate
from casmi_spec.stages.levels import LevelRule, LibraryMatch
from casmi_spec.stages.ranking import RANKINGS
from casmi_spec.stages.ranking.posterior.declared import (
    Coefficient,
    ListCoefficient,
    PosteriorTerms,
    PriorColumn,
)
from casmi_spec.stages.slots import SLOT_RULES


def kinds(registry):
    return {stage.model_fields["kind"].default: stage for stage in registry.built_in}


def _default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    is_plain = not (isinstance(value, list) and value and not isinstance(value[0], str | float))
    return f"`{json.dumps(value)}`" if value is not None and is_plain else ""


def _choices(annotation):
    words = [word for word in get_args(annotation) if isinstance(word, str)]
    return words + [
        word for inner in get_args(annotation) if not isinstance(inner, str) for word in _choices(inner)
    ]


def _section(level, title, stage):
    rows = []
    for name, field in stage.model_fields.items():
        if name not in ("kind", "learned"):
            choices = (
                [] if name in ("then", "ranking", "gates", "slots", "when") else _choices(field.annotation)
            )
            listed = f" Values: {', '.join(f'`{word}`' for word in choices)}." if choices else ""
            rows.append(f"| `{field.alias or name}` | {_default(field)} | {field.description}{listed} |")
    table = ["| Field | Default | Meaning |", "|---|---|---|", *rows]
    return [f"{'#' * level} {title}", inspect.cleandoc(stage.__doc__), "\n".join(table)]


def reference_page():
    parts = [
        "# Policy reference",
        "Generated from the models by `python -m scripts.generate`. [Policies](policies.md) explains the method, and\n"
        "[Recipes](recipes.md) has examples.",
        *_section(2, "The document", Policy),
        *_section(2, "Channels", ChannelRule),
        *_section(2, "Gates", Gate),
    ]
    for heading, registry in ((None, GATES), ("## Rankings", RANKINGS), ("## Slot rules", SLOT_RULES)):
        if heading:
            parts.append(heading)
        parts += [part for kind, stage in kinds(registry).items() for part in _section(3, f"`{kind}`", stage)]
    parts += _section(2, "The posterior's `terms`", PosteriorTerms)
    parts += _section(3, "An entry of `lists`", ListCoefficient)
    parts += _section(3, "`support`", Coefficient)
    parts += _section(3, "An entry of `priors`", PriorColumn)
    parts += _section(2, "Identification levels", LevelRule)
    parts += _section(3, "`library_match`", LibraryMatch)
    parts += _section(2, "A declared metric profile", DeclaredProfile)
    parts += _section(2, "Conditions", Predicate)
    parts += [
        "\n".join(
            f"- `{key}`: {stage.__doc__}" for key, stage in (("all", AllOf), ("any", AnyOf), ("not", Not))
        )
    ]
    features = [
        f"| `{name}` | {feature.level} | {feature.description} |" for name, feature in FEATURES.items()
    ]
    parts += [
        "### Features",
        "\n".join(["| Feature | One value for each | Meaning |", "|---|---|---|", *features]),
    ]
    return "\n\n".join(parts) + "\n"
