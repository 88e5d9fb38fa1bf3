import numpy as np
import pytest
from pytest import approx

import casmi_spec
from casmi_spec import InputError
from tests.helpers import policy, simulated

WEIGHED = policy(ranking={"kind": "z_sum"})


def test_it_finds_a_real_gain_and_writes_the_policy(tmp_path):
    data = simulated(300, {"good": 2, "noise": 0})
    result = casmi_spec.tune(
        WEIGHED, {"ranking.weights.noise": [3, 1, 0]}, *data, output=tmp_path / "tuned.yaml"
    )
    assert result.winner.setting == {"ranking.weights.noise": 0}
    assert result.gain_ci[0] > 0
    assert casmi_spec.evaluate(tmp_path / "tuned.yaml", *data).mrr == approx(result.winner.mrr)


def test_on_noise_the_winner_is_flattered_and_the_honest_score_is_not():
    grid = {f"ranking.weights.{name}": [0, 1, 4] for name in "abc"}
    results = [
        casmi_spec.tune(WEIGHED, grid, *simulated(60, dict.fromkeys("abcd", 0), seed=s), folds=3)
        for s in range(20)
    ]
    chance = sum(1 / rank for rank in range(1, 13)) / 12
    assert np.mean([result.winner.mrr for result in results]) > chance + 0.03
    assert np.mean([result.mrr for result in results]) == approx(chance, abs=0.02)


def test_rules_and_channels_are_addressed_by_name(example):
    grid = {
        "gates.library-shield.when.at_least": [0.5],
        "channels.analog*.working": [0.2],
        "slots.0.floors": ["fitted"],
    }
    tuned = casmi_spec.tune("v3", grid, example, folds=3).policy
    assert (tuned.gates[0].when.at_least, tuned.channels[1].working, tuned.slots[0].floors) == (
        0.5,
        0.2,
        "fitted",
    )


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"rankin.k": [1]}, "did you mean 'ranking'"),
        ({"ranking.kk": [1]}, "unknown key"),
        ({"ranking.k": [-1]}, "should be greater"),
        ({"ranking.k": 3}, "valid list"),
        ({"ranking.k": []}, "0 settings"),
        ({"ranking.k": list(range(5000))}, "5,000 settings"),
    ],
)
def test_a_bad_grid_is_refused(example, grid, message):
    with pytest.raises(InputError, match=message):
        casmi_spec.tune("v1", grid, example)
