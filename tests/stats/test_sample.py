"""Each statistic is set against a value worked out by hand or by SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from casmi_spec import InputError
from casmi_spec.stats.classes import class_mixes, class_shares, class_weights
from casmi_spec.stats.measure import Measure
from casmi_spec.stats.resampling import (
    bootstrap_sums,
    central_interval,
    generator,
    holm,
    small_sample_factor,
    tail_probability,
)
from casmi_spec.stats.sample import Sample

VALUES = np.random.default_rng(0).random(200)
PLAIN = Sample.of(np.arange(200))
TRIPLED = Sample.of(np.repeat(np.arange(200), 3) * 7)


def labels(text):
    return np.array(list(text), dtype=object)


def test_the_mean_is_weighted():
    sample = Sample(np.arange(3), np.array([3.0, 1.0, 0.0]))
    assert sample.mean(np.array([1.0, 0.2, 0.9])) == approx(0.8)
    assert sample.mean(np.array([True, False, True])) == 0.75
    assert sample.n_structures == 2
    assert sample.part(np.array([True, True, False])).mean(np.array([1.0, 0.2])) == approx(0.8)
    assert sample.part(np.array([False, False, True])).mean(np.array([0.9])) == 0.9


def test_the_standard_error_counts_a_structure_once():
    assert PLAIN.standard_error(VALUES) == approx(stats.sem(VALUES))
    assert TRIPLED.standard_error(np.repeat(VALUES, 3)) == approx(stats.sem(VALUES))
    assert Sample.of(np.arange(2)).standard_error(np.array([0.0, 1.0])) == approx(0.5)


def test_a_weight_counts_as_so_many_repeats():
    weight = np.arange(200) % 3 + 1
    weighted, repeated = Sample(np.arange(200), weight * 1.0), Sample.of(np.repeat(np.arange(200), weight))
    again = np.repeat(VALUES, weight)
    assert weighted.standard_error(VALUES) == approx(repeated.standard_error(again))
    assert weighted.interval(VALUES, 0) == approx(repeated.interval(again, 0))
    assert weighted.sign_flips([VALUES], 50, 0) == approx(repeated.sign_flips([again], 50, 0))


@pytest.mark.parametrize(("level", "within"), [(0.95, 0.003), (0.999, 0.008)])
def test_the_interval_is_the_normal_one_on_plenty_of_data(level, within):
    expected = stats.norm.interval(level, VALUES.mean(), stats.sem(VALUES))
    assert PLAIN.interval(VALUES, 0, level) == approx(expected, abs=within)
    assert TRIPLED.interval(np.repeat(VALUES, 3), 0, level) == approx(PLAIN.interval(VALUES, 0, level))
    assert PLAIN.interval(VALUES, 1, level) != PLAIN.interval(VALUES, 0, level)


def test_molecules_without_weight_play_no_part():
    half = Sample(np.arange(200), (np.arange(200) < 100) * 1.0)
    assert half.interval(VALUES, 0) == approx(Sample.of(np.arange(100)).interval(VALUES[:100], 0))


@pytest.mark.parametrize("count", [1, 2, 10, 500])
def test_equal_scores_get_the_exact_binomial_interval(count):
    sample = Sample.of(np.repeat(np.arange(count), 2))
    for right in (0, count):
        exact = stats.binomtest(right, count).proportion_ci()
        assert sample.interval(np.full(2 * count, right / count), 0) == approx(tuple(exact))


def test_scores_that_hardly_vary_get_a_narrow_interval_from_thirty_structures_on():
    def width(count):
        return np.ptp(Sample.of(np.arange(count)).interval(0.5 + VALUES[:count] / 100, 0))

    assert width(30) < 0.005 and width(29) > 0.1


def test_one_molecule_rules_out_almost_nothing():
    difference = Measure(np.array([0.25])) - Measure(np.array([0.75]))
    assert Sample.of(np.zeros(1, dtype=int)).interval(difference, 0) == approx((-0.9875, 0.9625))


@pytest.mark.parametrize("count", [8, 25])
def test_few_molecules_get_students_interval(count):
    expected = stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975) * np.sqrt(count / (count - 1))
    assert small_sample_factor(count, 0.95) == approx(expected, rel=0.005)


@pytest.mark.parametrize("count", [3, 8, 20, 60])
def test_intervals_of_few_molecules_cover(count):
    rng, sample = np.random.default_rng(count), Sample.of(np.arange(count))
    scores, chances = [1, 0.5, 0.2, 0], [0.6, 0.15, 0.1, 0.15]
    low, high = np.array(sample.intervals(list(rng.choice(scores, (2000, count), p=chances)), 0)).T
    truth = np.dot(scores, chances)
    assert np.mean((low <= truth) & (truth <= high)) > 0.93


def test_p_values_are_those_of_the_exact_permutation_test():
    differences = np.array([0.5, 0.25, -0.2, 0.8, 0.1, -0.05, 0.3, 0.5, -0.5, 0.17])
    exact = stats.permutation_test([differences], np.mean, permutation_type="samples").pvalue
    sample = Sample.of(np.repeat(np.arange(10), 3))
    found = sample.p_values([np.repeat(differences, 3), -np.repeat(differences, 3)], 20_000, 0)
    assert found == approx([exact, exact], abs=0.01)


@pytest.mark.parametrize(("moves", "factor"), [(0, 1), (0.75, 1.25), (5, 2**0.5)])
def test_refitting_widens_errors_intervals_and_nulls_alike(moves, factor):
    learned, mean = Measure(VALUES, refit=moves * VALUES[::-1]), VALUES.mean()
    assert PLAIN.standard_error(learned) == approx(factor * stats.sem(VALUES))
    assert np.subtract(PLAIN.interval(learned, 0), mean) == approx(
        factor * np.subtract(PLAIN.interval(VALUES, 0), mean)
    )
    assert PLAIN.sign_flips([learned], 20, 0) == approx(factor * PLAIN.sign_flips([VALUES], 20, 0))


def test_an_interval_stays_within_what_is_possible():
    rare = (np.arange(200) < 2) * 1.0
    assert PLAIN.interval(Measure(rare, refit=rare), 0)[0] == 0
    assert PLAIN.interval(Measure(1 - rare, refit=rare), 0)[1] == 1


def test_what_two_fits_share_cancels_in_their_difference():
    first, second = Measure(VALUES, refit=VALUES), Measure(VALUES / 2, bounds=(0.25, 3))
    assert not (first - first).refit.any()
    assert ((first - second).refit == VALUES).all() and ((second - first).refit == -VALUES).all()
    assert (first - second).bounds == (-3, 0.75)
    assert first.take(VALUES > 0.5).refit.min() > 0.5


def test_the_blend_gives_each_class_its_share():
    sample = Sample.of(np.arange(7), labels("112333?")).under([0.2, 0.3, 0.5])
    values = np.array([1, 0, 0.5, 0.1, 0.2, 0.3, 1])
    assert sample.blend(values, 0).value == approx(0.2 * 0.5 + 0.3 * 0.5 + 0.5 * 0.2)
    assert sample.mean(values) == approx(values.mean())
    assert replace(sample, masked=True).under([0, 1, 0]).mean(values) == 0.5
    assert class_weights(labels("1123"), [0.5, 0.25, 0.25]) == approx([1, 1, 1, 1])


def test_a_class_with_a_share_but_no_molecule_stops_the_blend():
    sample = Sample.of(np.arange(3), labels("123")).take(np.array([False, True, True]))
    assert (sample.blend(np.ones(2), 0).value, sample.unmeasured) == (None, ["1"])
    assert sample.under([0, 0.5, 0.5]).blend(np.array([1.0, 0.0]), 0).value == 0.5


def test_class_shares_are_checked_and_add_up():
    assert class_shares([0.33, 0.33, 0.33]) == approx([1 / 3] * 3)
    for wrong in ([0.33, 0.33, 0.32], [0.5, 0.5], [1.5, -0.5, 0]):
        with pytest.raises(InputError, match="three shares"):
            class_shares(wrong)
    mixes = class_mixes()
    assert mixes.min() > 0 and np.allclose(mixes.sum(axis=1), 1) and np.allclose(mixes.mean(axis=0), 1 / 3)


def test_one_molecule_stands_for_a_structure_with_a_chance_by_its_weight():
    sample = Sample(np.repeat(np.arange(3000), 3), np.tile([0.0, 1.0, 3.0], 3000))
    ids = np.array([f"m{index}" for index in range(9000)], dtype=object)
    picked = sample.one_for_each_structure(ids).reshape(-1, 3)
    assert (picked.sum(axis=1) == 1).all()
    assert picked.mean(axis=0) == approx([0, 0.25, 0.75], abs=0.025)
    assert sample.one_for_each_structure(ids, among=sample.weight < 2).reshape(-1, 3)[:, 1].all()


def test_holm_steps_down_and_never_falls():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005, 0.6, 0.7])) == approx([0.12, 0.05, 0.12, 0.03, 1, 1])


def test_a_p_value_counts_ties_and_the_observation_itself():
    assert tail_probability(np.array([0.1, 0.3, 0.2, 0.4]), 0.1 + 0.2) == 3 / 5
    assert central_interval(np.arange(200.0)[::-1]) == (5, 194)
    with pytest.raises(InputError, match="seed"):
        generator(-1)


def test_as_many_draws_are_made_as_are_needed():
    assert PLAIN.sign_flips([VALUES], 1001, 0).shape == (1, 1001)
    counts = [bootstrap_sums([VALUES], 0, level).shape[1] for level in (0.95, 0.999)]
    assert counts == [2000, 20_000]
