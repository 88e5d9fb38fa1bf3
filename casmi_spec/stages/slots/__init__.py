"""Slot rules: edits to the ranked list, in the order written."""

from typing import Annotated

from pydantic import Field

from casmi_spec.stages.slots.break_even import BreakEven
from casmi_spec.stages.slots.place import Place
from casmi_spec.stages.slots.rerank import Rerank

AnySlotRule = Annotated[BreakEven | Place | Rerank, Field(discriminator="kind")]
