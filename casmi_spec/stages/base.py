"""What all parts of a policy document share."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import Field

from casmi_spec.core.document import StrictModel
from casmi_spec.core.errors import InputError

T = TypeVar("T")


def learned_field() -> Any:
    """`fit` returns a copy of its stage with this field filled, so a fitted model is a policy as well."""
    return Field(default=None, description="What `fit` found. Only a fitted model has it.")


class PolicyPart(StrictModel):
    def fits(self) -> bool:
        """Whether this part itself, apart from those inside it, learns from data."""
        return False

    def runs_unfitted(self) -> bool:
        """Whether it can be applied before any fit. One that learns can, if it has values to start from."""
        return not self.fits()

    def columns_read(self) -> list[str]:
        """The columns of the user's tables that this part itself reads."""
        return []

    @property
    def channel_names(self) -> list[str]:
        """The roles and channel patterns that this part itself names."""
        return []

    def parts(self) -> Iterator["PolicyPart"]:
        """This part and all those inside it."""
        yield self
        for _, value in self:
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, PolicyPart):
                    yield from item.parts()

    def needs_fit(self) -> bool:
        return any(part.fits() for part in self.parts())


class Stage(PolicyPart):
    """A gate's action, a ranking or a slot rule: a part that a policy names by its `kind`."""

    kind: str


def fitted(learned: T | None) -> T:
    """What a stage has learned, or a clear error if it has not been fitted.

    Args:
        learned: The stage's `learned` field.
    """
    if learned is None:
        raise InputError(
            "this policy learns from data; run `casmi-spec fit`, and apply the model that it writes"
        )
    return learned
