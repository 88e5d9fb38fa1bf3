"""Stages by `kind`: the one way in which a policy finds a built-in stage or a plug-in's."""

import operator
from functools import reduce
from typing import Annotated, Any, TypeVar

from pydantic import Field, PlainValidator, ValidationInfo
from pydantic_core import PydanticCustomError

from casmi_spec.core.errors import InputError
from casmi_spec.core.plugins import Registry
from casmi_spec.stages.base import Stage

S = TypeVar("S", bound=Stage)


class StageKinds(Registry[type[S]]):
    def __init__(self, noun: str, entry_point_group: str, base: type[Any], built_in: list[type[S]]) -> None:
        super().__init__(noun, entry_point_group, base)
        self.built_in = built_in
        for stage in built_in:
            self.add(str(self.own_name(stage)), stage)

    def takes(self, kind: object) -> bool:
        return isinstance(kind, type) and issubclass(kind, self.base)

    def own_name(self, kind: type[S]) -> str | None:
        field = kind.model_fields["kind"]
        return "" if field.is_required() else str(field.default)

    def validator(self) -> PlainValidator:
        """For a field that holds any stage of this registry. The JSON Schema describes the built-in ones."""
        union: Any = reduce(operator.or_, self.built_in)
        return PlainValidator(
            self._validated, json_schema_input_type=Annotated[union, Field(discriminator="kind")]
        )

    def _validated(self, data: Any, info: ValidationInfo) -> S:
        kind = data.kind if isinstance(data, Stage) else data.get("kind") if isinstance(data, dict) else None
        if not isinstance(data, Stage | dict):
            raise PydanticCustomError("dict_type", "must be a mapping")
        if kind is None:
            raise ValueError("`kind` is missing; add it")
        try:
            stage = self.named(str(kind))
        except InputError as error:
            raise PydanticCustomError(
                "rule", "{problem}", {"problem": str(error), "path": ("kind",)}
            ) from None
        return stage.model_validate(data, context=info.context)
