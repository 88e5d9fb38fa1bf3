"""Each effect is planted in SIMULATED data, and its absence is tried too."""

import numpy as np
import pytest
from pytest import approx

import casmi_spec
from casmi_spec import InputError
from casmi_spec.evaluation.leaderboard import read_leaderboard
from casmi_spec.evaluation.pairs import compare_pairs
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.sample import Sample
from tests.helpers import keyed, policy, simulated


def only(channel):
    return policy(name=channel, ranking={"kind": "z_sum", "weights": {channel: 1, "*": 0}})


def pair_of(difference, group=None, classes=None):
    group = np.arange(len(difference)) if group is None else group
    scores = {"a": Measure(np.zeros(len(difference))), "b": Measure(difference)}
    return compare_pairs(scores, Sample.of(group, classes), 500, seed=0)[0]


def board_of(board, scores, classes, size, tried):
    sample = Sample.of(np.arange(len(scores["a"])), classes)
    return read_leaderboard(board, {name: Measure(own) for name, own in scores.items()}, sample, size, tried)


def test_a_real_gain_is_later_minus_earlier():
    data = simulated(300, {"weak": 1, "strong": 2})
    result = casmi_spec.compare([only("weak"), only("strong")], *data)
    (pair,), (weak, strong) = (
        result.pairs,
        (casmi_spec.evaluate(only(name), *data).mrr for name in ("weak", "strong")),
    )
    assert pair.delta == approx(strong - weak)
    assert pair.significant and 0 < pair.ci[0] < pair.delta < pair.ci[1]
    assert pair.wins > pair.losses and pair.wins + pair.ties + pair.losses == 300


@pytest.mark.parametrize(
    ("order", "passed"), [(("weak", "strong"), True), (("strong", "weak"), False), (("weak", "weak"), True)]
)
def test_only_a_significant_regression_fails(order, passed):
    data = simulated(300, {"weak": 1, "strong": 2})
    assert casmi_spec.compare([*map(only, order)], *data, fail_on_regression=True).passed == passed


def test_false_positives_and_coverage_hold_when_molecules_repeat_a_structure():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(80), 3)
    pairs = [pair_of(rng.choice([-0.5, 0, 0, 0.5, 0.2, -0.2], 80)[group], group) for _ in range(300)]
    assert 0.01 < np.mean([pair.significant for pair in pairs]) < 0.08
    assert 0.91 < np.mean([pair.ci[0] <= 0 <= pair.ci[1] for pair in pairs]) < 0.99


def test_the_correction_holds_over_many_comparisons():
    rng = np.random.default_rng(0)
    runs = [
        compare_pairs({name: Measure(rng.random(30)) for name in "abcde"}, Sample.of(np.arange(30)), 1000, 0)
        for _ in range(80)
    ]
    assert np.mean([any(pair.significant for pair in run) for run in runs]) < 0.1
    assert np.mean([any(pair.p_uncorrected < 0.05 for pair in run) for run in runs]) > 0.15


def test_the_detectable_difference_is_found_four_times_in_five():
    rng = np.random.default_rng(0)
    detectable = np.mean([pair_of(rng.normal(0, 0.2, 100)).detectable for _ in range(20)])
    assert np.mean([pair_of(rng.normal(detectable, 0.2, 100)).significant for _ in range(200)]) == approx(
        0.8, abs=0.08
    )


def test_a_harmed_class_and_the_mix_at_which_the_winner_changes():
    classes = np.repeat(["1", "2", "3"], 50).astype(object)
    by_class = pair_of(np.repeat([0.1, 0.1, -0.3], 50), classes=classes).by_class
    assert [own.harmed for own in by_class.classes.values()] == [False, False, True]
    assert by_class.blend.value == approx(0.061 - 0.117)
    assert by_class.winner_changes_at["3"] == approx(0.25)
    assert by_class.later_wins_share_of_mixes == approx(1 - 0.75**2, abs=0.02)
    assert pair_of(np.full(150, 0.1), classes=classes).by_class.winner_changes_at == {}


def test_a_class_with_no_molecule_is_called_out_and_not_blended():
    pair = pair_of(np.full(100, 0.1), classes=np.repeat(["1", "2"], 50).astype(object))
    assert (pair.by_class.blend.value, pair.by_class.blend.unmeasured) == (None, ["3"])
    assert "Class 3 has no molecule" in pair.verdict


def test_submissions_and_policies_keep_the_order_given(cli, workdir):
    data = "--candidates", "candidates.csv", "--truth", "truth.csv"
    cli("evaluate", "--policy", "v3", *data, "--submission", "v3.csv")
    ran = cli(
        "compare",
        "--submission",
        "v3.csv",
        "--policy",
        "v3",
        "--submission",
        "submission.csv",
        *data,
        "--json",
        "--fail-on-regression",
    )
    assert [entry["name"] for entry in ran.json["entries"]] == ["v3.csv", "v3", "submission.csv"]
    assert (ran.json["pairs"][0]["delta"], ran.json["pairs"][0]["p"], ran.status) == (0, 1, 1)


def test_the_bake_off_uses_evaluates_folds(example):
    entries = {
        entry.name: entry.mrr for entry in casmi_spec.compare([], example, bake_off=True, seed=3).entries
    }
    assert len(entries) == 7
    assert entries["weighted RRF"] == casmi_spec.evaluate("v1", example, seed=3).mrr


@pytest.fixture(scope="module")
def classed():
    classes = np.repeat([1, 2, 3], [200, 50, 50])
    return simulated(300, {"lopsided": np.where(classes == 1, 5, 0), "even": 1.2}, columns={"class": classes})


@pytest.mark.parametrize(
    ("criterion", "pick"),
    [("mrr", "lopsided"), ("hit@1", "lopsided"), ("blend", "even"), ("worst-class", "even")],
)
def test_a_registration_picks_by_its_criterion(classed, criterion, pick, tmp_path):
    policies = [only("lopsided"), only("even")]
    casmi_spec.register(policies, classed[1], tmp_path / "plan.json", criterion=criterion)
    result = casmi_spec.compare(policies, *classed, registration=tmp_path / "plan.json")
    assert (result.selection.picks, result.selection.departures, result.passed) == ([pick], [], True)
    with pytest.raises(InputError, match="never replaced"):
        casmi_spec.register(policies, classed[1], tmp_path / "plan.json")


def test_every_departure_is_flagged(classed):
    flag = {"when": {"feature": "margin", "of": "even", "lowest": 0.3}, "then": {"kind": "flag"}}
    flagging = policy(name="flagging", gates=[flag])
    plan = casmi_spec.register([flagging, only("even")], keyed(classed[1].slice(1)), rescue_fraction=0.1)
    result = casmi_spec.compare([flagging, only("lopsided")], *classed, registration=plan, seed=1)
    expected = [
        "lopsided was not registered",
        "even was registered",
        "the holdout is not",
        "seed is 1",
        "flagging flags 0.",
    ]
    assert [
        text[: len(start)] for text, start in zip(result.selection.departures, expected, strict=True)
    ] == expected
    assert (result.selection.picks, result.passed) == (["flagging"], False)


def test_the_leaderboard_flags_gross_failures_only():
    rng = np.random.default_rng(0)
    scores = {name: 1.0 * (rng.random(400) < 0.5) for name in "ab"}
    standings = board_of({"a": 0.46, "b": 0.2}, scores, None, 400, None).standings
    assert [own.gross_failure for own in standings.values()] == [False, True]


def test_best_of_n_luck_matches_a_simulation():
    rng = np.random.default_rng(0)
    scores = {name: 1.0 * (rng.random(2000) < 0.5) for name in "ab"}
    luck = rng.binomial(400, 0.5, size=(4000, 20)).max(axis=1).mean() / 400 - 0.5
    assert board_of({"a": 0.5, "b": 0.5}, scores, None, 400, 20).luck == approx(luck, rel=0.05)
    assert board_of({"a": 0.5}, scores, None, 400, None).luck == approx(0)


def test_the_leaderboard_moves_the_class_prior_to_the_true_mix():
    rng, classes = np.random.default_rng(0), np.repeat(["1", "2", "3"], 3000).astype(object)
    rates, mix = {"a": [0.9, 0.1, 0.0], "b": [0.5, 0.7, 0.0]}, np.array([0.35, 0.4, 0.25])
    scores = {name: 1.0 * (rng.random(9000) < np.repeat(own, 3000)) for name, own in rates.items()}
    shares = board_of(
        {name: mix @ own for name, own in rates.items()}, scores, classes, 2000, None
    ).class_shares
    assert all(
        own.ci[0] < true < own.ci[1] < own.ci[0] + 0.15
        for own, true in zip(shares.values(), mix, strict=True)
    )
