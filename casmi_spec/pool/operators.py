"""The operators file: which one-step changes `expand` makes, and the mass that each adds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from casmi_spec.chem.describe import flat_smiles_of
from casmi_spec.chem.masses import formula_mass
from casmi_spec.chem.reactions import products_of, reaction_of
from casmi_spec.core.document import StrictModel, read_yaml, validated
from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.core.files import PathLike

SHIPPED = Path(__file__).with_name("operators.yaml")

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=60)]


class Example(StrictModel):
    parent: str
    product: str = Field(description="One of the parent's products.")


class Operator(StrictModel):
    name: Name
    reaction: str = Field(description="Reaction SMARTS with one reactant and one product.")
    gains: str | None = Field(default=None, description="The formula that every product has gained.")
    loses: str | None = Field(default=None, description="The formula that every product has lost.")
    example: Example = Field(description="Run on loading, as a test of the reaction and its mass shift.")

    @property
    def shift(self) -> float:
        gained, lost = (formula_mass(formula) if formula else 0.0 for formula in (self.gains, self.loses))
        return gained - lost

    @field_validator("reaction")
    @classmethod
    def _compiles(cls, smarts: str) -> str:
        reaction_of(smarts)
        return smarts

    @model_validator(mode="after")
    def _makes_its_example(self) -> Self:
        made = products_of(flat_smiles_of(self.example.parent), self.reaction, self.shift).split()
        if flat_smiles_of(self.example.product) not in made:
            raise ValueError(
                f"{self.name} does not turn its example's parent into that product with a shift of "
                f"{self.shift:+.4f} Da; correct the reaction, `gains` and `loses`, or the example"
            )
        return self


class Operators(StrictModel):
    """One-step changes of structure, for `casmi-spec pool expand`."""

    schema_version: Literal[1]
    operators: list[Operator] = Field(min_length=1)
    sets: dict[Name, Annotated[list[str], Field(min_length=1)]] = Field(
        default={}, description="Named lists of operators, for `--only`."
    )

    @model_validator(mode="after")
    def _names_are_sound(self) -> Self:
        names = [operator.name for operator in self.operators]
        for at, name in enumerate(names):
            if name in names[:at] or name in self.sets:
                raise _broken(f"the name {name!r} is used twice; rename one", "operators", at, "name")
        for label, members in self.sets.items():
            for at, name in enumerate(members):
                if name not in names:
                    raise _broken(
                        f"there is no operator {name!r}; {suggestion(name, names)}", "sets", label, at
                    )
        return self

    def chosen(self, only: Sequence[str]) -> list[Operator]:
        """The operators that are named, or in a set that is; with no name, all."""
        members = {operator.name: [operator.name] for operator in self.operators} | self.sets
        for name in only:
            if name not in members:
                raise InputError(f"there is no operator or set {name!r}; {suggestion(name, members)}")
        wanted = {member for name in only or members for member in members[name]}
        return [operator for operator in self.operators if operator.name in wanted]


def _broken(message: str, *path: str | int) -> PydanticCustomError:
    return PydanticCustomError("rule", "{message}", {"path": path, "message": message})


def load_operators(path: PathLike | None = None) -> Operators:
    """Read and check a file of operators.

    Args:
        path: The YAML file. By default, the shipped operators are read.
    """
    return validated(Operators, read_yaml(Path(path or SHIPPED)))
