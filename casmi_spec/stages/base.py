"""What all parts of a policy document share."""

from collections.abc import Iterator
from typing import Any, Self, TypeVar

from pydantic import ConfigDict, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.results import Record

T = TypeVar("T")


def learned_field() -> Any:
    """`fit` returns a copy of its stage with this field filled, so a fitted model is a policy as well."""
    return Field(default=None, description="What `fit` found. Only a fitted model has it.")


class Stage(Record):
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

    def fits(self) -> bool:
        """Whether this stage itself, apart from those inside it, learns from data."""
        return False

    def parts(self) -> Iterator["Stage"]:
        """This stage and all those inside it."""
        yield self
        for _, value in self:
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Stage):
                    yield from item.parts()

    def needs_fit(self) -> bool:
        return any(part.fits() for part in self.parts())

    def having(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


def fitted(learned: T | None) -> T:
    if learned is None:
        raise InputError(
            "this policy learns from data; run `casmi-spec fit`, and apply the model that it writes"
        )
    return learned
