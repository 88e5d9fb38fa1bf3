import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

import casmi_spec
from casmi_spec.policy.engine import open_search
from casmi_spec.stages.ranking.logit import Choices, most_probable
from tests.helpers import candidates, keyed, policy, ranked, simulated, table
from tests.stages.test_spec_numbers import BASE, SECOND

RANX = json.loads(Path(__file__).with_name("ranx_values.json").read_text())


def scores(rows, ranking, **fields):
    loaded = policy(ranking=ranking, **fields)
    search = open_search(casmi_spec.load_dataset(candidates(*rows)), loaded)
    names = zip(search.pool.ids[search.pool.molecule], search.pool.texts(), strict=True)
    return dict(zip(map(" ".join, names), loaded.ranking.apply(search).value, strict=True))


@pytest.mark.parametrize("kind", ["rrf", "z_sum", "combmnz", "borda"])
def test_scores_match_ranx(kind):
    assert scores(map(tuple, RANX["rows"]), {"kind": kind}) == approx(RANX["fused"][kind])


def test_ties_share_their_mean_rank_and_duplicates_count_once_at_their_best():
    rows = [
        ("m", "x", "a", 2.0),
        ("m", "x", "a", 0.0),
        ("m", "x", "b", 1.0),
        ("m", "x", "c", 1.0),
        ("m", "x", "d", 0.5),
    ]
    assert scores(rows, {"kind": "rrf", "k": 0}) == approx(
        {"m a": 1, "m b": 1 / 2.5, "m c": 1 / 2.5, "m d": 1 / 4}
    )


def test_huge_and_equal_scores_give_finite_z_scores():
    rows = [("m", "x", "a", 1e100), ("m", "x", "b", -1e100), ("m", "y", "a", 0.1), ("m", "y", "b", 0.1)]
    assert scores(rows, {"kind": "z_sum"}) == approx({"m a": 1, "m b": -1})


def test_quality_weights_are_each_channels_own_mrr():
    rows = [*ranked("good", "a b"), *ranked("bad", "b c d a")]
    model = casmi_spec.fit("v1", candidates(*rows), keyed(pa.table({"molecule_id": ["m"], "smiles": ["a"]})))
    assert model.policy.ranking.learned == {"good": 1.0, "bad": 0.25}


def test_the_logit_finds_the_optimum_that_scipy_does():
    from scipy.optimize import minimize

    rng = np.random.default_rng(0)
    molecule, hit = np.repeat(np.arange(60), 5), np.zeros((60, 5), bool)
    hit[np.arange(40), rng.integers(5, size=40)] = True
    inside = rng.normal(size=(3, 300)) + hit.ravel()
    choices = Choices(
        molecule, inside, np.ones((1, 60)), np.zeros(300), np.zeros(60), hit.ravel(), rng.random(60)
    )

    def loss(b):
        weights = np.column_stack([np.exp(b[:3] @ inside).reshape(60, 5), np.full(60, np.exp(b[3]))])
        chosen = (weights * np.column_stack([hit, ~hit.any(axis=1)])).sum(axis=1)
        return -choices.weight @ np.log(chosen / weights.sum(axis=1)) + b @ b / 2

    assert most_probable(choices, np.zeros(4), np.eye(4)).coefficients == approx(
        minimize(loss, np.zeros(4)).x, abs=5e-3
    )


def simulated_similarities(*arguments):
    data, truth = simulated(*arguments)
    squashed = 1 / (1 + np.exp(-data["score"].to_numpy()))
    return data.set_column(data.column_names.index("score"), "score", [squashed]), truth


def test_a_library_miss_reorders_candidates_through_the_prior_alone():
    rows = [
        row
        for m, top in (("hit", 0.9), ("miss", 0.3))
        for row in [(m, "library", "known", top), (m, "analog", "new", 1.0)]
    ]
    document = casmi_spec.load_policy("v3").document() | {"gates": [], "slots": []}
    document["ranking"]["weights"] = {"*": 0}
    model = casmi_spec.fit(document, *simulated_similarities(20, {"library": 1, "analog": 1}))
    assert casmi_spec.apply(model, candidates(*rows)).guesses == {
        "hit": ["known", "new"],
        "miss": ["new", "known"],
    }


def test_a_copy_of_a_channel_is_not_counted_twice():
    data, truth = simulated(600, {"a": 1.5, "b": 1.5}, coverage=0.7)
    own = data.filter(pa.compute.equal(data["channel"], "a"))
    copies = [own.set_column(1, "channel", pa.array([f"a{n}"] * len(own))) for n in range(4)]
    plain, copied = (
        casmi_spec.evaluate("v3", rows, truth) for rows in (data, keyed(pa.concat_tables([data, *copies])))
    )
    assert copied.mrr == approx(plain.mrr, abs=0.01)
    assert copied.calibration.expected_mrr == approx(copied.mrr, abs=0.03)
    assert copied.calibration.expected_c == approx(copied.c, abs=0.03)


def test_v3_scores_as_chance_on_pure_noise():
    results = [
        casmi_spec.evaluate("v3", *simulated(200, dict.fromkeys("abc", 0), seed=seed)) for seed in range(8)
    ]
    assert np.mean([result.mrr for result in results]) == approx(results[0].no_skill, abs=0.02)


def test_v3_stays_near_the_best_channel_on_30_molecules_with_noise_channels():
    skills = {"good": 2.0, **dict.fromkeys("abcd", 0)}
    results = [casmi_spec.evaluate("v3", *simulated(30, skills, seed=seed)) for seed in range(12)]
    shortfall = np.mean([result.channels["good"].mrr - result.mrr for result in results])
    assert shortfall < np.mean([(result.ci[1] - result.ci[0]) / 4 for result in results])


def test_posterior_order_beats_every_fixed_split_on_the_worked_example():
    count, rng = 6000, np.random.default_rng(0)
    chances = np.array([*BASE, *SECOND])
    answer = rng.choice(51, size=count, p=[*chances, 1 - chances.sum()])
    ids, names = (
        np.array([f"m{index}" for index in range(count)]),
        np.array([f"c{index}" for index in range(51)]),
    )
    rows = {
        "molecule_id": np.repeat(ids, 50),
        "channel": np.tile(["base"] * 25 + ["analog"] * 25, count),
        "smiles": np.tile(names[:50], count),
        "score": np.tile(-np.arange(25.0), 2 * count),
    }
    truth = keyed(pa.table({"molecule_id": ids, "smiles": names[answer]}))
    model = casmi_spec.fit("v2", keyed(pa.table(rows)), truth)
    ours = casmi_spec.apply(model, keyed(pa.table(rows).slice(0, 50))).guesses["m0"]

    def true_mrr(order):
        return sum(chances[index] / slot for slot, index in enumerate(order, 1))

    def splits(kept):
        first, second = list(range(kept)), list(range(25, 50 - kept))
        return true_mrr(first + second), true_mrr(second + first)

    assert true_mrr(int(name[1:]) for name in ours) > max(
        score for kept in range(26) for score in splits(kept)
    )


def test_fusing_spectra_by_rank_gives_the_sum_of_reciprocal_ranks():
    rows = [("m", "a", 9.0, "s1"), ("m", "b", 5.0, "s1"), ("m", "b", 1.0, "s2")]
    data = casmi_spec.load_dataset(keyed(table("molecule_id,smiles,score,spectrum_id", *rows)))
    reading = policy(channels=[{"match": "*", "over_spectra": "rrf", "spectra_rrf_k": 10}])
    (channel,) = open_search(data, reading).channels
    assert channel.score == approx([1 / 12 + 1 / 11, 1 / 11])


def test_a_muted_channel_has_not_searched_and_so_has_not_found_nothing():
    muting = policy(gates=[{"then": {"kind": "mute", "channel": "x"}}])
    search = open_search(casmi_spec.load_dataset(candidates(*ranked("x", "a"), *ranked("y", "b"))), muting)
    muted, _ = muting.gates[0].apply(search).search.channels
    assert (muted.length.tolist(), muted.found_nothing.tolist()) == ([0], [False])
