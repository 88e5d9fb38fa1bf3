import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.policy.engine import open_search
from tests.helpers import candidates, keyed, policy, ranked, simulated, table

ROWS = [
    *[("agree", "x", "a", 0.9), ("agree", "x", "b", 0.2), ("agree", "y", "a", 0.5)],
    *[
        ("differ", "x", "a", 0.6),
        ("differ", "x", "b", 0.5),
        ("differ", "y", "b", 0.5),
        ("differ", "y", "c", 0.1),
    ],
    ("alone", "y", "a", 0.3),
]
MOLECULES = table(
    "molecule_id,Ion Mode,class", ("agree", "pos", 1), ("differ", "neg", 2), ("alone", None, None)
)
HIGH = {"feature": "top_score", "of": "x", "at_least": 0.9}
SMALL = {"feature": "pool_size", "below": 3}


def flagged(condition, **fields):
    flagging = policy(gates=[{"when": condition, "then": {"kind": "flag"}}], **fields)
    return " ".join(
        casmi_spec.apply(policy=flagging, candidates=candidates(*ROWS), molecules=MOLECULES).flagged
    )


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (HIGH, "agree"),
        ({"feature": "top_score", "of": "x", "above": 0.9}, ""),
        ({"feature": "top_score", "of": "database", "at_least": 0.3, "at_most": 0.6}, "alone differ"),
        ({"feature": "top_score", "of": "nobody", "below": 9}, ""),
        ({"feature": "margin", "of": "x", "below": 0.2}, "differ"),
        ({"feature": "present", "of": "x", "equals": False}, "alone"),
        ({"feature": "top_score_difference", "of": "x", "versus": "y", "above": 0.3}, "agree"),
        ({"feature": "same_leader", "of": "x", "versus": "y", "equals": False}, "differ"),
        ({"feature": "agreement", "equals": 1}, "agree alone"),
        ({"feature": "first_pass_margin", "above": 0.0162}, "agree"),
        ({"feature": "rank", "of": "y", "equals": 2}, "differ"),
        ({"feature": "score", "of": "x", "below": 0.3}, "agree"),
        ({"feature": "listed", "of": "y", "equals": False}, "agree differ"),
        ({"column": "ion_mode", "equals": ["neg", "other"]}, "differ"),
        ({"column": "class", "equals": "1"}, "agree"),
        ({"not": HIGH}, "alone differ"),
        ({"all": [{"not": HIGH}, SMALL]}, "alone"),
        ({"any": [HIGH, {"feature": "rank", "of": "y", "equals": 2}]}, "agree differ"),
    ],
)
def test_where_a_condition_holds(condition, expected):
    assert flagged(condition) == expected


def test_thresholds_on_a_lower_is_better_channel_are_in_its_own_units():
    assert (
        flagged(
            {"feature": "top_score", "of": "x", "at_most": 0.2},
            channels=[{"match": "*", "lower_is_better": True}],
        )
        == "agree"
    )


@pytest.mark.parametrize(
    ("column", "message"), [("clas", "did you mean 'class'"), ("ion_mode", "holds text")]
)
def test_a_column_that_cannot_be_compared_is_an_error(column, message):
    with pytest.raises(InputError, match=message):
        flagged({"column": column, "above": 1})


def test_a_firing_rate_is_fixed_at_fit_time():
    flagging = policy(
        gates=[{"when": {"feature": "top_score", "of": "x", "highest": 0.25}, "then": {"kind": "flag"}}]
    )
    data, truth = simulated(100, {"x": 1})
    model = casmi_spec.fit(flagging, data, truth)
    assert len(casmi_spec.apply(model, data).flagged) == 25
    assert len(casmi_spec.apply(model, simulated(100, {"x": 50})[0]).flagged) == 100


def test_confidence_is_capped_and_comes_from_before_any_gate():
    gates = [
        {"then": {"kind": "weigh", "channel": "x", "by": 0}},
        {"name": "at", "when": {"feature": "confidence", "at_least": 0.9}, "then": {"kind": "flag"}},
        {
            "name": "over",
            "when": {"any": [{"feature": f, "above": 0.9} for f in ("confidence", "in_pool")]},
            "then": {"kind": "flag"},
        },
    ]
    result = casmi_spec.evaluate(
        policy(gates=gates, ranking={"kind": "posterior"}), *simulated(200, {"x": 9})
    )
    assert [rule.fired for rule in result.rules[1:]] == [200, 0]


def test_a_gate_outranks_a_slot_rule():
    guarded = policy(
        gates=[{"then": {"kind": "earliest_slot", "channel": "y", "slot": 3}}],
        slots=[{"kind": "place", "channel": "y", "slots": [1]}],
    )
    rows = [*ranked("x", "a b c d"), *ranked("y", "z"), *ranked("y", "z", "only")]
    assert casmi_spec.apply(policy=guarded, candidates=candidates(*rows)).guesses == {
        "m": [*"abzcd"],
        "only": ["z"],
    }


@pytest.mark.parametrize(("rate", "fired"), [(0.1, 5), (0.4, 50)])
def test_a_firing_rate_takes_a_block_of_ties_only_if_that_is_nearer(rate, fired):
    data = simulated(100, {"x": 1}, columns={"level": [2] * 5 + [1] * 45 + [0] * 50})
    flagging = policy(gates=[{"when": {"column": "level", "highest": rate}, "then": {"kind": "flag"}}])
    assert len(casmi_spec.apply(casmi_spec.fit(flagging, *data), data[0], data[1]).flagged) == fired


def test_ranks_are_never_read_as_scores(caplog):
    rows = keyed(table("molecule_id,channel,smiles,rank", ("m", "library", "a", 1)))
    gates = [{"when": {"feature": "top_score", "of": "library", "below": 0.7}, "then": {"kind": "flag"}}]
    reading = policy(gates=gates, channels=[{"match": "*", "role": "library", "found_at": 0.7}])
    assert casmi_spec.apply(policy=reading, candidates=rows).flagged == []
    assert "only ranks" in caplog.text
    assert not open_search(casmi_spec.load_dataset(rows), reading).channels[0].found_nothing.any()


@pytest.mark.parametrize(
    ("column", "wanted", "expected"),
    [
        ("adduct", "[M+FA-H]-", "agree differ"),
        ("Adduct", "M+H", "differ"),
        ("ion_mode", "Negative", "agree differ"),
    ],
)
def test_adducts_and_ion_modes_compare_by_meaning(column, wanted, expected):
    molecules = table(
        "molecule_id,adduct,ion_mode",
        ("agree", "[M+CH2O2-H]-", "neg"),
        ("differ", "[M + H]+", "pos"),
        ("differ", "[M+HCOO]-", "neg"),
        ("alone", "[M+Na]+", "positive"),
    ).append_column("spectrum_id", [list("1234")])
    flagging = policy(gates=[{"when": {"column": column, "equals": wanted}, "then": {"kind": "flag"}}])
    assert " ".join(casmi_spec.apply(flagging, candidates(*ROWS), molecules).flagged) == expected
