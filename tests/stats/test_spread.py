from math import comb

import numpy as np
from pytest import approx
from scipy.stats import ks_2samp

from casmi_spec.stats.sample import Sample
from casmi_spec.stats.spread import Spread


def spread(values):
    return Spread.of(values, Sample.of(np.arange(len(values))))


def test_the_distance_is_kolmogorov_and_smirnovs():
    rng = np.random.default_rng(0)
    for first, second in (
        (rng.normal(size=700), rng.normal(0.5, 2, 300)),
        (rng.poisson(2, 400), rng.poisson(3, 90)),
    ):
        assert spread(first).distance(spread(second)) == approx(ks_2samp(first, second).statistic, abs=0.011)


def test_the_chance_distance_keeps_its_level():
    rng = np.random.default_rng(0)
    pairs = [(spread(rng.normal(size=60)), spread(rng.normal(size=40))) for _ in range(600)]
    assert 0.01 < np.mean([a.distance(b) > a.chance_distance(b, 0.05) for a, b in pairs]) <= 0.06


def test_weights_count_and_repeats_are_one_draw():
    weighted = Spread.of(
        np.array([1.0, 2.0, 2.0, np.nan]), Sample(np.array([0, 1, 1, 2]), np.array([8, 1, 1, 5.0]))
    )
    assert (weighted.n, weighted.mean) == (2, approx(1.2))


def test_the_chance_of_a_few_draws_in_one_tail_is_that_of_dealing_them_there():
    hundred = spread(np.arange(100.0))
    assert hundred.chance_to_one_side(spread(np.array([200.0, 300, 400]))) == approx(2 / comb(103, 3))
    assert hundred.chance_to_one_side(spread(np.array([-1, 9.5]))) == approx(2 * comb(12, 2) / comb(102, 2))
    assert hundred.chance_to_one_side(spread(np.array([10.0, 90]))) == 1
