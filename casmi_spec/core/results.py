"""The frozen models that public functions return."""

from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    model_serializer,
)

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Interval = tuple[float, float]
DataTable: TypeAlias = "pa.Table | Mapping[str, Any]"
"""An Arrow table, or its columns by name."""


class Record(BaseModel):
    # Building validators on first use keeps start-up short.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, protected_namespaces=())


class Signature(Record):
    """What a number depends on besides the data. Quote it with the number."""

    metric: str
    rdkit: str
    rdkit_override: bool = Field(description="True if RDKit is not the release that the profile requires.")
    version: str = Field(description="The version of casmi-spec.")
    policy: str | None = Field(description="The policy's digest; several are joined by '+'.")
    seed: int | None
    plugins: dict[str, str] | None = Field(
        default=None, description="The version of each plug-in that was used; absent if none was."
    )

    # A return type would replace the model's JSON Schema.
    @model_serializer(mode="wrap")
    def _without_empty_plugins(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        return {name: value for name, value in serialize(self).items() if name != "plugins" or value}

    def __str__(self) -> str:
        rdkit = self.rdkit + ("(override)" if self.rdkit_override else "")
        plugins = ",".join(f"{name}={version}" for name, version in sorted((self.plugins or {}).items()))
        parts = {**dict(self), "rdkit": rdkit, "rdkit_override": None, "plugins": plugins or None}
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)


class CarriedTables:
    """The data tables that travel with a result. Each is made when it is first asked for."""

    def __init__(self, tables: Mapping[str, "DataTable | Callable[[], DataTable]"] | None = None) -> None:
        self.tables = dict(tables or {})

    def made(self, name: str) -> DataTable:
        if callable(table := self.tables[name]):
            self.tables[name] = table = table()
        return table

    def __eq__(self, other: object) -> bool:
        # Two results are equal when their JSON is.
        return isinstance(other, CarriedTables)

    def __reduce__(self) -> tuple[Any, ...]:
        # A function that makes a table cannot be pickled, but the table can.
        return CarriedTables, ({name: self.made(name) for name in self.tables},)


def _report(module: str) -> ModuleType:
    """Tables and pages are laid out in the top layer, which is loaded only when one is asked for."""
    return import_module(f"casmi_spec.report.{module}")


class Result(Record):
    signature: Signature
    _carried: CarriedTables = PrivateAttr(default_factory=CarriedTables)

    def carrying(self, **tables: "DataTable | Callable[[], DataTable]") -> Self:
        """A copy that also has these data tables, which are no part of its JSON.

        Args:
            **tables: Each table by its name, or a function that makes it on request.
        """
        copy = self.model_copy()
        copy._carried = CarriedTables(self._carried.tables | tables)
        return copy

    def table_names(self) -> list[str]:
        """The names of this result's tables: first its data tables, and then those of its report."""
        return list(_report("tables").table_names(self, self._carried))

    def to_arrow(self, name: str | None = None) -> "pa.Table":
        """One of this result's tables as an Arrow table, with its numbers unrounded.

        Args:
            name: One of `table_names()`. The default is the first of them.
        """
        return _report("tables").table_named(self, self._carried, name)

    def to_frame(self, name: str | None = None) -> "pd.DataFrame":
        """One of this result's tables as a pandas DataFrame, with its numbers unrounded.

        Args:
            name: One of `table_names()`. The default is the first of them.
        """
        return _report("tables").frame_of(self.to_arrow(name))

    def to_frames(self) -> "dict[str, pd.DataFrame]":
        """Every table of this result as a pandas DataFrame, by name."""
        return {name: self.to_frame(name) for name in self.table_names()}

    def _repr_html_(self) -> str:
        return str(_report("html").to_html(self, fragment=True))
