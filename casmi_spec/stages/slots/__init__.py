"""Slot rules: edits to the ranked list, in the order written."""

from typing import Annotated

from pydantic import SerializeAsAny

from casmi_spec.stages.kinds import StageKinds
from casmi_spec.stages.slots.base import SlotRule
from casmi_spec.stages.slots.break_even import BreakEven
from casmi_spec.stages.slots.place import Place
from casmi_spec.stages.slots.rerank import Rerank

SLOT_RULES: StageKinds[SlotRule] = StageKinds(
    "slot rule", "casmi_spec.slot_rules", SlotRule, [BreakEven, Place, Rerank]
)
AnySlotRule = Annotated[SlotRule, SLOT_RULES.validator(), SerializeAsAny()]
