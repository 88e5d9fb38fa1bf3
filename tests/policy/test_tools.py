"""`policy check` and `policy diff`."""

import pytest

import casmi_spec
from tests.helpers import EXAMPLE, policy

FLAG = {"kind": "flag"}
BIG = {"feature": "pool_size", "above": 9}
LATE = {"kind": "place", "channel": "a", "slots": [12]}


@pytest.mark.parametrize(
    ("fields", "codes"),
    [
        ({"channels": [{"match": "*"}, {"match": "lib*", "role": "library"}]}, ["dead-rule"]),
        ({"gates": [{"then": {"kind": "exclude", "role": "expansion"}}]}, ["dead-rule"]),
        (
            {"gates": [{"when": {"all": [BIG, {"feature": "pool_size", "at_most": 9}]}, "then": FLAG}]},
            ["dead-rule"],
        ),
        ({"gates": [{"when": {"any": [BIG, {"feature": "pool_size", "at_most": 9}]}, "then": FLAG}]}, []),
        ({"gates": [{"when": {"feature": "confidence", "above": 0.9}, "then": FLAG}]}, ["dead-rule"]),
        ({"gates": [{"when": {"feature": "confidence", "at_least": 0.9}, "then": FLAG}]}, []),
        ({"gates": [{"then": {"kind": "mute", "channel": "a"}}], "slots": [LATE]}, ["dead-rule"]),
        (
            {"gates": [{"then": {"kind": "earliest_slot", "channel": "a", "slot": 13}}], "slots": [LATE]},
            ["conflict"],
        ),
        ({"slots": [LATE, LATE | {"channel": "b"}]}, ["conflict"]),
        ({"slots": [LATE | {"when": BIG}, LATE | {"channel": "b", "when": {"not": BIG}}]}, []),
        ({"slots": [LATE | {"slots": [10]}]}, ["fixed-quota"]),
        ({"slots": [LATE | {"slots": [11]}]}, []),
        ({"slots": [LATE | {"slots": [26]}]}, ["dead-rule"]),
        ({"slots": [{"kind": "break_even", "channel": "a", "floors": [0.1, 0.2]}]}, ["rising-floors"]),
    ],
)
def test_check(fields, codes):
    checked = casmi_spec.check_policy(policy(ranking={"kind": "posterior"}, **fields), strict=True)
    assert [finding.code for finding in checked.findings] == codes
    assert checked.passed == (not codes)


def test_check_exit_status(cli, tmp_path):
    (tmp_path / "bad.yaml").write_text("name: x\n")
    assert [cli("policy", "check", name).status for name in ("v3", tmp_path / "bad.yaml", "v9")] == [0, 1, 2]


def test_diff_matches_rules_by_name():
    first, second = {"name": "first", "then": FLAG}, {"name": "second", "then": FLAG, "when": BIG}
    changed = policy(gates=[first, second | {"when": BIG | {"above": 5}}], ranking={"kind": "rrf", "k": 3})
    differences = casmi_spec.diff_policies(policy(gates=[second]), changed).differences
    assert [(each.path, each.first, each.second) for each in differences] == [
        ("gates.second.when.above", 9, 5),
        ("gates.first", None, first),
        ("ranking.k", 60, 3),
    ]


def test_diff_sees_order_but_not_defaults():
    gates = [{"name": name, "then": FLAG} for name in "ab"]
    assert (
        casmi_spec.diff_policies(policy(gates=gates), policy(gates=gates[::-1])).differences[0].path
        == "gates (order)"
    )
    assert casmi_spec.diff_policies(policy(), policy(ranking={"kind": "rrf", "k": 60})).differences == []


def test_a_policy_with_a_profile_of_its_own_can_be_registered_and_compared():
    own = policy(metric={"name": "mrr10", "cutoff": 10, "hit_at": [1, 5]})
    other = own.having(name="other", ranking=own.ranking.having(k=1))
    plan = casmi_spec.register([own, other], EXAMPLE / "truth.csv")
    data = EXAMPLE / "candidates.csv", EXAMPLE / "truth.csv"
    assert casmi_spec.compare([own, other], *data, registration=plan).selection.departures == []
    assert casmi_spec.compare([own], *data, channels=True, bake_off=True).cutoff == 10
