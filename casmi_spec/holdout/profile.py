"""A holdout profile: what the hidden test looks like, as a document."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from casmi_spec.chem.adducts import parse_adduct
from casmi_spec.core.document import StrictModel, read_yaml, validated
from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike
from casmi_spec.core.yaml import Document

_SHIPPED = {"casmi26": Path(__file__).with_name("casmi26.yaml")}
_MOST = 10_000


def _adduct(notation: str) -> str:
    parse_adduct(notation)
    return notation


class SpectraCount(StrictModel):
    least: int = Field(ge=1, description="The fewest query spectra of a molecule.")
    median: int = Field(description="Their median number.")
    most: int = Field(le=_MOST, description="The most.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.least <= self.median <= self.most:
            raise ValueError("least, median and most must not fall; put them in that order")
        return self


class HoldoutProfile(StrictModel):
    """What the hidden test looks like. A field that is left out asks for nothing."""

    schema_version: Literal[1]
    name: str
    molecules: int = Field(ge=1, le=_MOST, description="How many molecules to hold out.")
    columns: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(
        default={}, description="The values wanted in each column; `*` is any text, and case is ignored."
    )
    adducts: list[Annotated[str, AfterValidator(_adduct)]] = Field(
        default=[], description="The adducts wanted, in any spelling."
    )
    mass: list[float] | None = Field(
        default=None,
        min_length=2,
        max_length=2,
        description="The lowest and highest monoisotopic mass, in Da.",
    )
    np_likeness_at_least: float | None = Field(default=None, description="Natural-product likeness, -5 to 5.")
    merged_collision_energies: bool = Field(
        default=False,
        description="Whether each molecule should have a query with several values of collision_energy_ev.",
    )
    spectra: SpectraCount | None = Field(
        default=None, description="The number of query spectra for each molecule."
    )

    @model_validator(mode="after")
    def _mass_in_order(self) -> Self:
        if self.mass and not self.mass[0] <= self.mass[1]:
            raise ValueError("mass must be [lowest, highest]; swap the two")
        return self


ProfileSource = HoldoutProfile | PathLike | Mapping[str, Any]
"""A profile, a path, the shipped name "casmi26", or the document as a dict."""


def load_profile(source: ProfileSource) -> HoldoutProfile:
    if isinstance(source, HoldoutProfile):
        return source
    if isinstance(source, Mapping):
        return validated(HoldoutProfile, Document("holdout profile", dict(source)))
    path = _SHIPPED.get(os.fspath(source), Path(source))
    if not path.exists():
        raise InputError(f"{source}: no such file; give a path, or the shipped holdout profile 'casmi26'")
    return validated(HoldoutProfile, read_yaml(path))
