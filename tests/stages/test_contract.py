"""What must hold for every kind of stage. A new kind fails here until it is given a sample."""

import jsonschema
import pytest

import casmi_spec
from casmi_spec.stages.gates import GATES
from casmi_spec.stages.ranking import RANKINGS
from casmi_spec.stages.slots import SLOT_RULES
from casmi_spec.testing import check_stage
from scripts.policy_reference import kinds

SAMPLES = {
    "earliest_slot": {"role": "expansion", "slot": 5},
    "exclude": {"role": "expansion"},
    "mute": {"channel": "*", "keep_top": 2},
    "mass_window": {"ppm": 1, "floor_mda": 0},
    "admit_channels": {"min_recall": 0.5, "min_cost_in_errors": 1},
    "weigh": {"channel": "fragmenter", "by": 3},
    "boost": {"by": 0.1, "times": {"column": "popularity"}, "log": True},
    "time_budget": {"channel": "fragmenter", "seconds": 20},
    "flag": {},
    "break_even": {"role": "expansion", "floors": "fitted", "placement": "fitted"},
    "place": {"role": "expansion", "slots": [2, 30], "only": True},
    "rerank": {"ranking": {"kind": "calibrated"}, "among": "isomers", "from_slot": 2},
}
WHEN = {"feature": "first_pass_margin", "lowest": 0.7}
STAGES = {
    kind: stage for registry in (RANKINGS, GATES, SLOT_RULES) for kind, stage in kinds(registry).items()
}


@pytest.mark.parametrize("kind", STAGES)
def test_every_built_in_stage_keeps_the_contract(kind):
    check_stage(STAGES[kind].model_validate({} if kind in RANKINGS else SAMPLES[kind]), when=WHEN)


def test_the_schema_accepts_every_built_in_stage():
    document = casmi_spec.load_policy("v3").document() | {
        "gates": [{"when": WHEN, "then": {"kind": kind, **SAMPLES[kind]}} for kind in kinds(GATES)],
        "slots": [
            *({"when": WHEN, "kind": kind, **SAMPLES[kind]} for kind in kinds(SLOT_RULES)),
            *({"kind": "rerank", "ranking": {"kind": kind}} for kind in kinds(RANKINGS)),
        ],
    }
    jsonschema.validate(casmi_spec.load_policy(document).document(), casmi_spec.json_schema("policy"))
