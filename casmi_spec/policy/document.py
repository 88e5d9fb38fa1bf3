"""The policy document."""

import json
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from casmi_spec.core.profiles import DEFAULT_METRIC, PROFILES, MetricProfile, profile_named
from casmi_spec.core.yaml import yaml_text
from casmi_spec.stages.base import PolicyPart
from casmi_spec.stages.channels import ChannelRule, Role
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.gates import Gate
from casmi_spec.stages.ranking import Ranking
from casmi_spec.stages.search import Probabilities
from casmi_spec.stages.slots import AnySlotRule
from casmi_spec.stages.slots.base import SlotRule

_DIGEST_LENGTH = 16


class Policy(PolicyPart):
    """Turns channels into one list a molecule. The phases always run as channels, gates, ranking, slots."""

    schema_version: Literal[1] = Field(description="The version of this format.")
    name: str = Field(min_length=1, description="For reports.")
    description: str = Field("", description="Free text.")
    metric: str = Field(
        DEFAULT_METRIC, description="The metric profile.", json_schema_extra={"enum": [*PROFILES]}
    )
    channels: list[ChannelRule] = Field(
        default_factory=lambda: [ChannelRule(match="*")],
        min_length=1,
        description="How to read each channel. By default, all as `database`.",
    )
    first_pass: list[Role] = Field(
        ["library", "database"],
        min_length=1,
        description="The roles that the first pass ranks, before any gate, for conditions that read confidence.",
    )
    gates: list[Gate] = Field(default_factory=list, description="Who is admitted, and from which slot.")
    ranking: Ranking = Field(description="How the channels are fused.")
    slots: list[AnySlotRule] = Field(default_factory=list, description="Edits to the ranked list.")

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, name: str) -> str:
        return profile_named(name).name

    @model_validator(mode="after")
    def _rules_agree(self) -> Self:
        uses = Counter(self.rule_names)
        for path, (name, rule) in zip(self._rule_paths(), self._named_rules(), strict=True):
            needs_probability = getattr(rule, "needs", None) is Probabilities or any(
                isinstance(part, Quantity) and part.first_pass == "probabilities" for part in rule.parts()
            )
            if uses[name] > 1:
                problem = f"two rules are named {name!r}; rename one"
            elif needs_probability and self.ranking.yields is not Probabilities:
                problem = (
                    f"{name} needs probabilities, but the ranking {self.ranking.kind!r} gives only scores; "
                    "use the ranking 'posterior' or 'calibrated'"
                )
            else:
                continue
            raise PydanticCustomError("rule", "{problem}", {"problem": problem, "path": path})
        return self

    def _rule_paths(self) -> list[tuple[str, int]]:
        return [(phase, index) for phase in ("gates", "slots") for index in range(len(getattr(self, phase)))]

    def _named_rules(self) -> list[tuple[str, Gate | SlotRule]]:
        rules = [(phase, index, getattr(self, phase)[index]) for phase, index in self._rule_paths()]
        return [(rule.name or f"{rule.kind} ({phase} {index + 1})", rule) for phase, index, rule in rules]

    @property
    def rule_names(self) -> list[str]:
        return [name for name, _ in self._named_rules()]

    @property
    def rules(self) -> Mapping[str, Gate | SlotRule]:
        """Gates, then slot rules, by name."""
        return dict(self._named_rules())

    @property
    def profile(self) -> MetricProfile:
        return profile_named(self.metric)

    @property
    def reads_first_pass(self) -> bool:
        return any(isinstance(part, Quantity) and part.first_pass for part in self.parts())

    def without(self, name: str) -> "Policy":
        phase, index = self._rule_paths()[self.rule_names.index(name)]
        return self.having(**{phase: [rule for at, rule in enumerate(getattr(self, phase)) if at != index]})

    def document(self) -> dict[str, Any]:
        """As plain data, with every field that has a value."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def to_yaml(self) -> str:
        return yaml_text(self.document())

    @property
    def digest(self) -> str:
        """Of what it does: its name, description, layout and anything fitted play no part."""
        essence = _essence(self.having(name="", description="").document())
        return sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:_DIGEST_LENGTH]


def _essence(value: Any) -> Any:
    if isinstance(value, list):
        return [_essence(item) for item in value]
    if isinstance(value, dict):
        # The order of `weights` matters: the first match wins.
        return {
            key: _essence([*map(list, item.items())] if key == "weights" else item)
            for key, item in value.items()
            if key != "learned"
        }
    return float(value) if type(value) is int else value
