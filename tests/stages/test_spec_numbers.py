"""The worked numbers of the method: terms, Stone's updates and slot thresholds."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import casmi_spec
from casmi_spec.core.defaults import CLASS_PRIOR
from casmi_spec.metric import thresholds
from casmi_spec.metric.terms import decompose, headroom, reciprocal
from casmi_spec.metric.ties import no_skill, outcome_of
from casmi_spec.policy.engine import open_search
from casmi_spec.stages.channels import ChannelRule
from casmi_spec.stages.lists import Lists
from casmi_spec.stages.ranking import stone
from casmi_spec.stages.search import Scores
from casmi_spec.stats.sample import Sample
from tests.helpers import candidates, policy, ranked

BASE = 0.61 * np.array([0.62, 0.11, 0.05, 0.03, 0.02, *[0.012] * 5, *[0.004] * 15])
SECOND = 0.39 * 0.15 * np.array([0.30, 0.18, 0.12, 0.08, 0.06, 0.05, 0.04, *[0.17 / 18] * 18])


def expected_mrr(chances):
    return sum(chance / slot for slot, chance in enumerate(list(chances)[:25], 1))


def search_of(*rows, **fields):
    return open_search(casmi_spec.load_dataset(candidates(*rows)), policy(**fields))


def test_headroom():
    assert headroom(0.61, 0.90, 0.76) == approx({"c": 0.2668, "r": 0.0464, "e": 0.1318}, abs=5e-5)


@pytest.mark.parametrize(("size", "harmonic"), [(1, 1), (2, 1.5), (25, 3.815958), (1000, 3.815958)])
def test_no_skill_is_the_harmonic_number_over_n(size, harmonic):
    assert no_skill(np.array([size]), np.ones(1), 25)[0] * size == approx(harmonic, abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 25), st.booleans()), min_size=1))
def test_mrr_is_c_times_r_times_e(molecules):
    ranks = np.array([rank for rank, _ in molecules])
    terms = decompose(ranks, np.array([rank > 0 or in_pool for rank, in_pool in molecules]))
    assert terms.c * terms.r * terms.e == approx(reciprocal(ranks).mean())
    assert terms.c * terms.r == approx(np.mean(ranks > 0))


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=6), st.integers(1, 6))
def test_the_tie_range_is_that_of_every_order(rows, cutoff):
    tie, hit = map(np.array, zip(*sorted(rows), strict=True))
    orders = [order for order in permutations(range(len(rows))) if (tie[list(order)] == tie).all()]
    scores = [next((1 / at for at, row in enumerate(order[:cutoff], 1) if hit[row]), 0) for order in orders]
    outcome = outcome_of(np.zeros(len(rows), int), tie, hit, 1, cutoff)
    assert (outcome.best[0], outcome.expected[0], outcome.worst[0]) == approx(
        (max(scores), np.mean(scores), min(scores))
    )
    assert outcome.recall[0] == approx(np.mean(np.array(scores) > 0))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=5))
def test_no_order_beats_the_posterior_order(chances):
    search = search_of(*ranked("x", " ".join("abcde"[: len(chances)])))
    ours = np.array(chances)[Lists.ranked(search, Scores(np.array(chances))).candidate]
    assert expected_mrr(ours) >= max(map(expected_mrr, permutations(chances))) - 1e-9


@pytest.mark.parametrize("detection", [0.9, 1.0])
def test_a_library_miss_at_a_capped_pod(detection):
    rules = [{"match": "library", "role": "library", "found_at": 0.7, "detection": detection}, {"match": "*"}]
    search = search_of(("miss", "library", "a", 0.69), ("hit", "library", "a", 0.7), channels=rules)
    hit, miss = stone.class_weights(search, CLASS_PRIOR, cap=0.9)
    assert miss == approx([0.0187, 0.5257, 0.4556], abs=5e-5)
    assert hit == approx([0.16, 0.45, 0.39])


def test_a_sensor_may_have_failed():
    assert stone.effective_detection(ChannelRule(match="*", detection=0.8, working=0.5), cap=0.9) == approx(
        0.4
    )


def test_scenarios_blend():
    sample = Sample.of(np.arange(2), np.array(["1", "2"], object)).under((0.25, 0.75, 0))
    assert sample.blend(np.array([0.92, 0.72]), seed=0).value == approx(0.77)


def test_the_prior_spreads_each_class_over_its_channels_candidates():
    rules = [{"match": role, "role": role} for role in ("library", "database", "expansion")]
    search = search_of(
        *ranked("library", "a"), *ranked("database", "b c"), *ranked("expansion", "c d"), channels=rules
    )
    inside, outside = stone.log_prior(search, np.array([[0.3, 0.4, 0.3]]), (1, 0.5, 0.2))
    assert dict(zip(search.pool.texts(), np.exp(inside), strict=True)) == approx(
        {"a": 0.1, "b": 0.2, "c": 0.23, "d": 0.03}
    )
    assert np.exp(outside[0]) == approx(0.44)


def test_break_even_thresholds(cli):
    result = cli("policy", "slots", "--hit-rates", ",".join(map(str, BASE)), "--json").json
    assert result["mrr"] == approx(0.43582, abs=5e-6)
    assert [result["break_even"][slot - 1] for slot in (1, 2, 5)] == approx(
        [0.20492, 0.03165, 0.00592], abs=5e-6
    )
    assert result["break_even"][10:] == approx([0.00244] * 15, abs=5e-6)
    assert result["placement"] == approx(BASE.tolist())


def test_behind_a_strong_leader_slot_one_needs_half_its_rate():
    assert casmi_spec.slot_thresholds([0.9]).break_even[0] == approx(0.45)


def test_noisy_hit_rates_are_placed_as_non_increasing():
    assert casmi_spec.slot_thresholds([0.5, 0.1, 0.2]).placement[:4] == approx([0.5, 0.15, 0.15, 0])


@pytest.mark.parametrize("rates", ["0.6,0.7", "-0.1", "nan", "a,b", ",".join(["0.01"] * 26)])
def test_impossible_hit_rates_are_refused(cli, rates):
    assert cli("policy", "slots", f"--hit-rates={rates}").status == 2


@pytest.mark.parametrize(("slot", "mrr"), [(1, 0.48090), (2, 0.54500)])
def test_inserting_a_candidate(slot, mrr):
    assert expected_mrr(np.insert(BASE, slot - 1, 0.25)) == approx(mrr, abs=5e-6)
    assert expected_mrr(BASE) + 0.25 / slot - thresholds.displacement_cost(BASE)[slot - 1] == approx(
        mrr, abs=5e-6
    )


def test_merging_a_second_list_by_posterior():
    names = [f"c{index}" for index in range(50)]
    search, chance = search_of(*ranked("x", " ".join(names))), dict(zip(names, [*BASE, *SECOND], strict=True))
    lists = Lists.ranked(search, Scores(np.array([chance[name] for name in search.pool.texts()])))
    order = search.pool.texts(lists.candidate)
    assert expected_mrr(chance[name] for name in order) == approx(0.43963, abs=5e-6)
    assert order.index("c25") + 1 == 5
    assert expected_mrr([*SECOND[:3], *BASE]) == approx(0.14728, abs=5e-6)
