"""A policy is checked against the data that it reads: names, roles, scales and the hidden class."""

import pyarrow as pa
import pytest

import casmi_spec
from casmi_spec import InputError
from tests.helpers import candidates, keyed, policy, ranked, table

ROWS = [*ranked("fingerprint", "a b"), *ranked("fragmenter", "b a")]
FLAG = {"kind": "flag"}


def flag(**when):
    return {"gates": [{"name": "rule", "when": when, "then": FLAG}]}


@pytest.mark.parametrize(
    ("fields", "offer"),
    [
        ({"ranking": {"kind": "rrf", "weights": {"fingerprnt": 5}}}, "fingerprint"),
        ({"ranking": {"kind": "rrf", "weights": {"databse": 5}}}, "database"),
        ({"channels": [{"match": "fingreprint*", "lower_is_better": True}, {"match": "*"}]}, "fingerprint"),
        ({"gates": [{"then": {"kind": "mute", "channel": "Fragmentr"}}]}, "fragmenter"),
        (flag(feature="same_leader", of="fingerprint", versus="fragmentor", equals=True), "fragmenter"),
        (
            {"slots": [{"kind": "rerank", "ranking": {"kind": "rrf", "weights": {"fragmeter": 2}}}]},
            "fragmenter",
        ),
    ],
)
def test_a_misspelt_name_is_an_error_that_offers_the_right_one(fields, offer):
    with pytest.raises(InputError, match=f"did you mean '{offer}'"):
        casmi_spec.apply(policy(**fields), candidates(*ROWS))


def test_an_absent_channel_is_legal_and_its_rules_are_said_to_be_idle(caplog):
    weights = {"fingerprint": 2, "fingerprint2": 1}
    fields = flag(feature="present", of="sirius", equals=True) | {
        "ranking": {"kind": "rrf", "weights": weights}
    }
    applied = casmi_spec.apply(policy(**fields), candidates(*ROWS))
    assert (applied.guesses["m"], applied.idle_rules) == (["a", "b"], ["rule", "weights"])
    assert "rule (needs sirius), weights (needs fingerprint2)" in caplog.text


def library(scale, name="library", **declared):
    rows = [("high", name, "a", 0.9 * scale), ("low", name, "a", 0.2 * scale)]
    data = table("molecule_id,channel,smiles,score", *rows)
    for column, value in declared.items():
        data = data.append_column(column, pa.array([value] * 2))
    return keyed(data)


def shield(at_least=0.7, **rule):
    channels = [{"match": "library*", "role": "library", **rule}, {"match": "*"}]
    return policy(channels=channels, **flag(feature="top_score", of="library", at_least=at_least))


@pytest.mark.parametrize(
    ("reading", "rows"),
    [
        (shield(), library(1)),
        (shield(scale=100), library(100)),
        (shield(), library(1000, score_scale=1000)),
        (shield(70), library(100)),
        (shield(from_table=True), library(1, "gnps", role="library")),
    ],
)
def test_a_similarity_is_read_on_its_declared_scale(reading, rows):
    assert casmi_spec.apply(reading, rows).flagged == ["high"]


@pytest.mark.parametrize(
    ("reading", "rows", "cause"),
    [
        (shield(), library(100), "run from 20 to 90"),
        (shield(), library(-1), "run from -0.9 to -0.2"),
        (shield(), library(100, score_scale=1), "run from 20 to 90"),
        (shield(70, found_at=0.7), library(100), "`found_at` reads"),
        (shield(70, scale=100), library(100), "write 0.7"),
        (shield(scale=100), library(100, score_scale=1000), "its table declares 1000"),
        (shield(), library(1, lower_is_better=True), "declares that lower is better"),
        (shield(lower_is_better=True), library(1, lower_is_better=False), "declares that higher is better"),
    ],
)
def test_a_similarity_on_another_scale_is_refused(reading, rows, cause):
    with pytest.raises(InputError, match=cause):
        casmi_spec.apply(reading, rows)


def test_a_declared_role_outranks_the_name_only_if_the_policy_says_so():
    predicted = library(1, "library_isdb", role="database")
    assert casmi_spec.apply(shield(from_table=True), predicted).flagged == []
    assert casmi_spec.apply(shield(), predicted).flagged == ["high"]


def test_a_declared_direction_always_applies():
    rows = table("molecule_id,smiles,score,lower_is_better", ("m", "near", 1, True), ("m", "far", 9, True))
    assert casmi_spec.apply(policy(), keyed(rows)).guesses["m"] == ["near", "far"]


@pytest.mark.parametrize(
    "fields",
    [
        flag(column="Class", equals=1),
        flag(column="other_spectra", above=0),
        {"gates": [{"then": {"kind": "boost", "by": 1, "role": "expansion", "times": {"column": "class"}}}]},
        {"gates": [{"then": {"kind": "time_budget", "seconds": 2, "column": "class"}}]},
    ],
)
@pytest.mark.parametrize(
    "study",
    [
        casmi_spec.evaluate,
        casmi_spec.diagnose,
        casmi_spec.fit,
        lambda cheat, data: casmi_spec.compare([policy(name="honest"), cheat], data),
        lambda cheat, data: casmi_spec.tune(cheat, {"ranking.k": [1, 2]}, data),
        lambda cheat, data: casmi_spec.slot_thresholds(policy=cheat, candidates=data),
    ],
)
def test_a_policy_that_reads_the_class_is_never_scored(fields, study, example):
    cheat = policy(**fields)
    assert "reads-class" in [finding.code for finding in casmi_spec.check_policy(cheat).findings]
    with pytest.raises(InputError, match="gives away the novelty class"):
        study(cheat, example)


def test_tuning_cannot_slip_the_class_in(example):
    honest = policy(**flag(column="precursor_mz", above=1))
    with pytest.raises(InputError, match="gives away the novelty class"):
        casmi_spec.tune(honest, {"gates.rule.when.column": ["precursor_mz", "class"]}, example)


def test_a_perfect_match_and_a_rounded_one_are_still_similarities():
    assert casmi_spec.apply(shield(), library(1.001 / 0.9)).flagged == ["high"]


def test_an_entry_that_a_declared_role_can_reach_is_not_called_dead():
    by_role = {"match": "*", "role": "library", "from_table": True}
    assert casmi_spec.check_policy(policy(channels=[by_role, {"match": "*"}])).findings == []
    assert casmi_spec.check_policy(policy(channels=[{"match": "*"}, by_role])).findings


def test_the_limits_of_a_similarity_are_close_to_1():
    with pytest.raises(InputError, match=r"to 1\.08"):
        casmi_spec.apply(shield(), library(1.2))
    with pytest.raises(InputError, match="declared scale"):
        casmi_spec.apply(shield(1.5, scale=100), library(100))
