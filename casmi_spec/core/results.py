"""The frozen models that public functions return."""

from importlib import import_module

from pydantic import BaseModel, ConfigDict, Field

Interval = tuple[float, float]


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

    def __str__(self) -> str:
        rdkit = self.rdkit + ("(override)" if self.rdkit_override else "")
        parts = {**dict(self), "rdkit": rdkit, "rdkit_override": None}
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)


class Result(Record):
    signature: Signature

    def _repr_html_(self) -> str:
        # Notebooks call this. Rendering lives in the top layer, so it is reached through the public API.
        return str(import_module("casmi_spec").to_html(self, fragment=True))
