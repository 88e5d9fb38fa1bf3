"""The range over ties must hold every score that another hash could have given."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import casmi_spec
from casmi_spec.policy.engine import open_search, run, unfitted
from tests.helpers import candidates, keyed, policy, ranked, table

CHANNELS = [{"match": "analog", "role": "expansion"}, {"match": "*"}]


def evaluated(rows, answer, **fields):
    reading = policy(channels=CHANNELS, **fields)
    truth = keyed(table("molecule_id,smiles", ("m", answer)))
    return casmi_spec.evaluate(reading, candidates(*(("m", *row) for row in rows)), truth)


def earliest(slot):
    return {"gates": [{"then": {"kind": "earliest_slot", "role": "expansion", "slot": slot}}]}


# Two candidates lead, and then `known` and `new` tie for slots 3 and 4.
ROWS = [
    ("x", "first", 2),
    ("x", "known", 1),
    ("analog", "first", 2),
    ("analog", "new", 1),
    ("y", "second", 1),
]


@pytest.mark.parametrize(
    "rule",
    [
        {},
        earliest(1),
        earliest(3),
        {"slots": [{"kind": "place", "role": "expansion", "slots": [9]}]},
        {"slots": [{"kind": "rerank", "ranking": {"kind": "rrf"}, "from_slot": 4}]},
    ],
)
def test_a_rule_that_changes_nothing_leaves_the_range_alone(rule):
    ties = evaluated(ROWS, "known", **rule).ties
    assert (ties.worst, ties.expected, ties.best) == approx((1 / 4, 7 / 24, 1 / 3))


@pytest.mark.parametrize(
    ("rule", "score"),
    [(earliest(4), 1 / 3), ({"slots": [{"kind": "place", "role": "expansion", "slots": [3]}]}, 1 / 4)],
)
def test_a_rule_that_settles_a_tie_ends_it(rule, score):
    ties = evaluated(ROWS, "known", **rule).ties
    assert (ties.worst, ties.best) == approx((score, score))


@given(
    st.lists(st.tuples(st.sampled_from(["x", "analog"]), st.integers(0, 1)), min_size=3, max_size=3),
    st.integers(2, 4),
)
def test_the_range_holds_the_score_under_every_hash(rows, slot):
    results = [
        evaluated(
            [(channel, name, score) for (channel, score), name in zip(rows, names, strict=True)],
            names[0],
            **earliest(slot),
        )
        for names in permutations("abc")
    ]
    scores = [result.mrr for result in results]
    assert all(each.ties.worst <= min(scores) and max(scores) <= each.ties.best for each in results)


def test_a_slot_rule_that_moves_nothing_has_not_fired():
    rows = candidates(*ranked("x", "a b c"))
    to_first, to_second = (
        {"kind": "place", "channel": "x", "slots": [slot], "only": True} for slot in (1, 2)
    )
    only_b = {"when": {"feature": "rank", "of": "x", "equals": 2}}
    search = open_search(casmi_spec.load_dataset(rows), policy())
    for rule, fired in ((to_first | only_b, True), (to_second | only_b, False)):
        (changed,) = run(unfitted(policy(slots=[rule])), search).fired.values()
        assert changed.tolist() == [fired]
