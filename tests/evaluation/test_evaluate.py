import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx

import casmi_spec
from casmi_spec import InputError
from tests.helpers import EXAMPLE, candidates, keyed, policy, ranked, simulated, table


def truth(*rows, header="molecule_id,smiles"):
    return keyed(table(header, *rows))


def test_every_figure_on_a_case_worked_by_hand():
    rows = [*ranked("x", "a b", "second"), *ranked("x", "a b", "absent"), *ranked("x", "a", "gated")]
    rows += [
        *ranked("x", " ".join(f"c{n}" for n in range(30)), "deep"),
        ("tied", "x", "a", 1),
        ("tied", "x", "b", 1),
    ]
    answers = truth(
        ("second", "b"), ("absent", "z"), ("deep", "c29"), ("tied", "a"), ("gated", "a"), ("empty", "a")
    )
    gate = {"when": {"feature": "pool_size", "equals": 1}, "then": {"kind": "exclude", "unless_empty": False}}
    result = casmi_spec.evaluate(policy(gates=[gate]), candidates(*rows), answers)
    assert (result.c_before_gates, result.c, result.r) == approx((4 / 6, 3 / 6, 2 / 3))
    assert (result.ties.worst, result.ties.expected, result.ties.best) == approx((1 / 6, 1.25 / 6, 1.5 / 6))
    assert result.no_skill == approx((0.75 + 3.815958 / 30 + 0.75) / 6)
    assert result.channels["x"].mrr == approx(2.25 / 6)
    assert (result.binding, result.folds) == ("c", None)


def test_ties_are_not_broken_by_row_order():
    rows = [(f"m{m}", "x", f"s{m}_{n}", 1.0) for m in range(300) for n in range(4)]
    result = casmi_spec.evaluate(
        policy(), candidates(*rows), truth(*((f"m{m}", f"s{m}_0") for m in range(300)))
    )
    assert result.mrr == approx(result.no_skill, abs=0.05)


def test_rules_tell_never_fired_from_channel_absent():
    def rule(name, channel, threshold):
        return {
            "name": name,
            "when": {"feature": "top_score", "of": channel, "above": threshold},
            "kind": "place",
            "channel": channel,
            "slots": [1],
        }

    rows = [
        row
        for m in ("win", "lose")
        for row in [*ranked("x", "a b", m), *ranked("w", "a", m), *ranked("y", "b", m)]
    ]
    rules = [rule("fires", "y", 0), rule("idle", "y", 9), rule("orphan", "z", 0)]
    result = casmi_spec.evaluate(
        policy(slots=rules, ranking={"kind": "rrf", "k": 0}),
        candidates(*rows),
        truth(("win", "b"), ("lose", "a")),
    )
    assert [(each.status, each.fired, each.won, each.lost) for each in result.rules] == [
        ("fired", 2, 1, 1),
        ("never-fired", 0, 0, 0),
        ("channel-absent", 0, 0, 0),
    ]


def test_groups_add_up_and_classes_give_a_forecast(example):
    result = casmi_spec.evaluate("v1", example)
    assert sum(own.mrr * own.n_molecules for own in result.groups.values()) == approx(
        result.mrr * result.n_molecules
    )
    assert result.forecast.value == approx(
        np.dot([0.16, 0.45, 0.39], [result.groups[label].mrr for label in "123"])
    )
    assert len(casmi_spec.evaluate("v1", example, by="precursor_mz").groups) == 4


def test_the_example_says_that_it_is_simulated(cli):
    assert "simulated" in cli("evaluate").stdout
    assert cli("evaluate", "--json").json["data"]["simulated_example"]


def test_pandas_arrow_and_paths_agree(example):
    frames = [pd.read_csv(EXAMPLE / f"{name}.csv") for name in ("candidates", "truth", "molecules")]
    expected = casmi_spec.evaluate("v3", example).mrr
    assert (
        casmi_spec.evaluate("v3", *frames).mrr
        == casmi_spec.evaluate("v3", *map(pa.table, frames)).mrr
        == expected
    )


def test_rows_with_no_score_are_counted_and_never_ranked(caplog):
    rows = [
        ("m", "x", "a", 0.1),
        ("m", "x", "b", float("inf")),
        ("m", "x", "c", float("nan")),
        ("m", "x", "d", None),
    ]
    result = casmi_spec.evaluate(policy(), candidates(*rows), truth(("m", "a")))
    assert (result.mrr, result.data.rows_without_score) == (1, 3)
    assert "left out 3 rows" in caplog.text


def test_no_shared_id_shows_examples_of_both():
    with pytest.raises(InputError, match=r"'007'.*'7'"):
        casmi_spec.evaluate(policy(), candidates(*ranked("x", "a", "007")), truth(("7", "a")))


def test_a_reversed_channel_gets_a_hint(caplog):
    assert casmi_spec.evaluate(
        "v1", *simulated(100, {"up": 2, "noise": 0, "down": -2})
    ).reversed_channels == ["down"]
    assert "lower-is-better" in caplog.text


def test_intervals_cover():
    expected = casmi_spec.evaluate(policy(), *simulated(20_000, {"x": 1}, pool_size=5)).mrr
    intervals = [
        casmi_spec.evaluate(policy(), *simulated(100, {"x": 1}, pool_size=5, seed=seed)).ci
        for seed in range(1, 151)
    ]
    assert 0.9 <= np.mean([low <= expected <= high for low, high in intervals]) < 1


def test_explain_shows_the_list_that_evaluate_scored(example):
    ranks = casmi_spec.evaluate("v3", example, ranks=True).ranks
    for molecule in list(ranks)[::15]:
        rows = casmi_spec.explain(molecule, "v3", example).candidates
        assert (
            next((row.position for row in rows if row.is_truth and row.position <= 25), None)
            == ranks[molecule]
        )


def test_explain_gives_ranks_shares_and_moves():
    rules = {
        "gates": [
            {"name": "cut", "when": {"feature": "rank", "of": "x", "above": 2}, "then": {"kind": "exclude"}}
        ],
        "slots": [{"name": "lift", "kind": "place", "channel": "y", "slots": [1]}],
        "ranking": {"kind": "rrf", "k": 0, "weights": {"x": 4}},
    }
    result = casmi_spec.explain(
        "m", policy(**rules), candidates(*ranked("x", "a b c"), *ranked("y", "b")), truth(("m", "c"))
    )
    first, second, removed = result.candidates
    assert (first.smiles, first.ranks, first.moves) == ("b", {"x": 2, "y": 1}, ["lift: 2 to 1"])
    assert first.shares == approx({"x": 2 / 3, "y": 1 / 3})
    assert (second.moves, removed.position) == (["lift: 1 to 2"], None)
    assert "a gate removed it (cut: removed)" in result.verdict


def with_popularity(rows, answers):
    """A prior that marks the answer four times in five."""
    marked = np.isin(rows["smiles"].to_numpy(), answers["smiles"].to_numpy()[: len(answers) * 4 // 5])
    return keyed(rows.drop_columns("key").append_column("prior_papers", pa.array(marked * 100.0 + 1)))


def test_the_score_without_priors_is_that_of_data_without_them():
    rows, answers = simulated(150, {"x": 1})
    plain = casmi_spec.evaluate("v4", rows, answers)
    result = casmi_spec.evaluate("v4", with_popularity(rows, answers), answers)
    assert plain.without_priors is None
    assert (result.without_priors.columns, result.without_priors.mrr) == (["prior_papers"], plain.mrr)
    assert 0 < result.without_priors.gain_ci[0] < result.without_priors.gain == approx(result.mrr - plain.mrr)
    assert f"Without priors it is {plain.mrr:.4f}" in casmi_spec.to_html(result)


def test_a_fitted_model_is_scored_without_its_priors_too():
    rows, answers = simulated(200, {"x": 1})
    rows = with_popularity(rows, answers)
    model = casmi_spec.fit("v4", rows, keyed(answers.take(np.arange(0, 200, 2))))
    result = casmi_spec.evaluate(
        candidates=rows, truth=keyed(answers.take(np.arange(1, 200, 2))), model=model
    )
    assert result.without_priors.mrr == approx(result.channels["x"].mrr)
    assert result.mrr > result.without_priors.mrr + 0.2


def test_the_lists_that_were_scored_are_a_table(example):
    result = casmi_spec.evaluate("v3", example)
    frame = result.to_frame("candidates")
    assert (1 / frame["rank"][frame["is_first_hit"]]).sum() / result.n_molecules == approx(result.mrr)
    assert (frame["posterior"] / frame["rank"]).sum() / result.n_molecules == approx(
        result.calibration.expected_mrr
    )


def test_a_channel_is_set_against_chance_on_its_own_lists():
    rows = [*ranked("short", "a b"), *ranked("long", "c d e a")]
    channels = casmi_spec.evaluate(policy(), candidates(*rows), truth(("m", "a"))).channels
    assert (channels["short"].no_skill, channels["long"].no_skill) == approx((3 / 4, 25 / 48))
