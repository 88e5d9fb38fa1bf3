import numpy as np
import pytest
from scipy.stats import false_discovery_control

from casmi_spec.stats.conformal import ConformalTest, fewest_known, on_one_scale


def conformal(new, known, wrong, group=None):
    group = np.arange(len(known)) if group is None else np.array(group)
    return ConformalTest.of(np.array(new, float), np.array(known, float), np.array(wrong, bool), group)


def drawn(rng, count):
    """SIMULATED top hits, each right with the probability that is its score."""
    score = rng.beta(1.2, 0.6, count)
    return score, rng.random(count) > score


def test_p_values_count_the_wrong_hits_that_score_as_high():
    test = conformal([0.95, 0.8, 0.5, 0.1], known=[0.9, 0.8, 0.6, 0.3], wrong=[0, 1, 0, 1])
    assert test.p_values == pytest.approx([1 / 5, 2 / 5, 2 / 5, 3 / 5])


def test_q_values_are_benjamini_and_hochbergs():
    rng = np.random.default_rng(0)
    test = conformal(drawn(rng, 200)[0].round(2), *drawn(rng, 60))
    assert test.q_values == pytest.approx(false_discovery_control(test.p_values))


def test_repeats_of_a_structure_count_once():
    once = conformal([0.7, 0.2], [0.9, 0.5], [0, 1])
    repeated = conformal([0.7, 0.2], [0.9] * 30 + [0.5] * 3, [0] * 30 + [1] * 3, [0] * 30 + [1] * 3)
    assert repeated.n_known == 2
    assert repeated.p_values == pytest.approx(once.p_values)


@pytest.mark.parametrize("repeats", [1, 4])
def test_the_mean_error_is_at_most_the_one_promised(repeats):
    rng, errors = np.random.default_rng(1), []
    for _ in range(1500):
        known, wrong = (np.repeat(values, repeats) for values in drawn(rng, 30))
        new, new_wrong = drawn(rng, 100)
        accepted = conformal(new, known, wrong, np.repeat(np.arange(30), repeats)).accepted(0.15)
        errors.append(new_wrong[accepted].sum() / max(accepted.sum(), 1))
    assert 0.08 < np.mean(errors) <= 0.15


@pytest.mark.parametrize(("max_error", "fewest"), [(0.2, 4), (0.1, 9), (0.05, 19), (0.03, 33)])
def test_flawless_answers_suffice_from_the_fewest(max_error, fewest):
    def flawless(count):
        return conformal([0.5] * 7, [0.5] * count, [0] * count)

    assert fewest_known(max_error) == flawless(fewest - 1).known_needed(max_error) == fewest
    assert flawless(fewest).accepted(max_error).all()
    assert not flawless(fewest - 1).accepted(max_error).any()


def test_as_many_answers_as_it_asks_for_are_enough():
    new, known, wrong = [0.9] * 2 + [0.1] * 8, [0.8, 0.7, 0.6, 0.5, 0.4], [0, 0, 1, 1, 1]
    assert conformal(new, known, wrong).known_needed(0.1) == 49
    assert not conformal(new, known * 9, wrong * 9).accepted(0.1).any()
    assert conformal(new, known * 10, wrong * 10).accepted(0.1).sum() == 2


def test_no_number_is_enough_if_the_best_known_hits_are_wrong():
    assert conformal([0.5, 0.4], [0.9, 0.8, 0.1], [1, 1, 0]).known_needed(0.1) is None


def test_a_score_keeps_its_place_among_the_new_hits_on_the_final_scale():
    in_fold, final = np.array([1.0, 2.0, 2.0, 3.0]), np.array([10.0, 25.0, 25.0, 26.0])
    moved = on_one_scale(np.array([0.5, 1.0, 1.5, 2.0, 9.0]), in_fold, final)
    assert (moved[:, None] >= final).sum(axis=1).tolist() == [0, 1, 1, 3, 4]
