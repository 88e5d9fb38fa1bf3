"""The policy document."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from casmi_spec.chem.release import sign
from casmi_spec.core.profile_file import DeclaredProfile, read_profile
from casmi_spec.core.profiles import DEFAULT_METRIC, MetricProfile, is_yaml_file, profile_named
from casmi_spec.core.results import Signature
from casmi_spec.core.yaml import yaml_text
from casmi_spec.data.declarations import Role
from casmi_spec.stages.base import PolicyPart, Stage
from casmi_spec.stages.channels import ChannelRule
from casmi_spec.stages.features import Quantity
from casmi_spec.stages.gates import GATES, Gate
from casmi_spec.stages.levels import LevelRule
from casmi_spec.stages.ranking import RANKINGS, Ranking
from casmi_spec.stages.search import Probabilities
from casmi_spec.stages.slots import SLOT_RULES, AnySlotRule
from casmi_spec.stages.slots.base import SlotRule

_DIGEST_LENGTH = 16


class Policy(PolicyPart):
    """Turns channels into one list for each molecule. The phases always run as channels, gates, ranking, slots."""

    schema_version: Literal[1] = Field(description="The version of this format.")
    name: str = Field(min_length=1, description="The name that reports show.")
    description: str = Field("", description="Free text.")
    metric: str | DeclaredProfile = Field(
        DEFAULT_METRIC,
        description="The metric profile: a name, the path of a YAML file beside the policy, or that file's fields.",
    )
    channels: list[ChannelRule] = Field(
        default_factory=lambda: [ChannelRule(match="*")],
        min_length=1,
        description="How to read each channel. By default, each has the role `database`.",
    )
    first_pass: list[Role] = Field(
        ["library", "database"],
        min_length=1,
        description="The roles that the first pass ranks, before any gate, for conditions that read confidence.",
    )
    gates: list[Gate] = Field(default_factory=list, description="Rules that act before the ranking.")
    ranking: Ranking = Field(description="How the channels are combined.")
    slots: list[AnySlotRule] = Field(default_factory=list, description="Edits to the ranked list.")

    levels: list[LevelRule] | None = Field(
        None, description="Identification levels for `annotate`. The first rule that holds wins."
    )

    @field_validator("metric", mode="before")
    @classmethod
    def _known_metric(cls, metric: Any) -> Any:
        """A file's fields are copied in, so that the digest covers them and a fitted model needs no other file."""
        if is_yaml_file(metric):
            return read_profile(Path(metric))
        if isinstance(metric, dict):
            return DeclaredProfile.model_validate(metric)
        return profile_named(metric).name if isinstance(metric, str) else metric

    @model_validator(mode="after")
    def _rules_agree(self) -> Self:
        uses = Counter(self.rule_names)
        for path, (name, rule) in zip(self._rule_paths(), self._named_rules(), strict=True):
            if uses[name] > 1:
                problem = f"two rules are named {name!r}; rename one"
            elif rule.needs_probabilities and self.ranking.yields is not Probabilities:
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

    @property
    def ranks_unfitted(self) -> bool:
        """Whether it can rank with no known answers. Rules that need probabilities are then left idle."""
        idle = self.ranking.needs_fit()
        active = [
            self.ranking,
            *(rule for rule in self.rules.values() if not (idle and rule.needs_probabilities)),
        ]
        return all(part.runs_unfitted() for stage in active for part in stage.parts())

    @property
    def plugins(self) -> dict[str, str]:
        """The version of each plug-in that provides one of its stages."""
        return {
            name: version
            for part in self.parts()
            for kinds in (GATES, RANKINGS, SLOT_RULES)
            if isinstance(part, Stage) and isinstance(part, kinds.base)
            for name, version in kinds.plugins_of(part.kind).items()
        }

    def sign(self, seed: int | None = None) -> Signature:
        return sign_policies(self.profile, [self], seed)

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


def sign_policies(profile: MetricProfile, policies: Sequence[Policy], seed: int | None = None) -> Signature:
    plugins = {name: version for policy in policies for name, version in policy.plugins.items()}
    return sign(
        profile, policy="+".join(policy.digest for policy in policies) or None, seed=seed, plugins=plugins
    )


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
