"""The posterior's terms, its start and its fit. All the data here is simulated."""

import logging
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pytest import approx

import casmi_spec
from casmi_spec.core.errors import InputError
from casmi_spec.policy.engine import open_search, open_training
from casmi_spec.stages.ranking import logit
from casmi_spec.stages.search import Probabilities
from tests.helpers import candidates, keyed, ranked, simulated


def v4(**terms):
    document = casmi_spec.load_policy("v4").document()
    document["ranking"]["terms"] |= terms
    return casmi_spec.load_policy(document)


def truth_of(answers):
    return keyed(pa.table({"molecule_id": list(answers), "smiles": list(answers.values())}))


def unfitted_mrr(rows, truth, policy="v4"):
    guesses = casmi_spec.apply(policy, rows).guesses
    return np.mean(
        [
            1 / (guesses[row["molecule_id"]].index(row["smiles"]) + 1)
            for row in truth.to_pylist()
            if row["smiles"] in guesses[row["molecule_id"]]
        ]
    )


def with_column(table, name, values):
    if name not in table.column_names:
        return table.append_column(name, pa.array(values))
    return table.set_column(table.column_names.index(name), name, pa.array(values))


def channel_of(rows, name):
    return keyed(rows.filter(pc.equal(rows["channel"], name)))


def is_answer(rows, truth):
    return pc.is_in(rows["smiles"], truth["smiles"].combine_chunks()).to_numpy()


def test_with_no_fit_there_is_a_ranking_and_no_probability():
    rows = candidates(*ranked("x", "a b c"), *ranked("y", "b a c"), *ranked("z", "b c a"))
    result = casmi_spec.apply("v4", rows)
    assert result.guesses == {"m": ["b", "a", "c"]}
    assert result.expected_mrr is None


@pytest.mark.parametrize(("similarity", "leader"), [(0.95, "matched"), (0.1, "predicted")])
def test_a_library_hit_leads_only_if_it_is_similar(similarity, leader):
    rows = candidates(("m", "library", "matched", similarity), ("m", "engine", "predicted", -40.0))
    assert casmi_spec.apply("v4", rows).guesses["m"][0] == leader


def test_of_two_top_hits_the_one_that_is_high_for_its_engine_leads():
    rows = [
        row
        for at in range(10)
        for row in [(f"m{at}", "x", "from_x", at / 10), (f"m{at}", "y", "from_y", -100.0 * at)]
    ]
    guesses = casmi_spec.apply("v4", candidates(*rows)).guesses
    assert (guesses["m0"][0], guesses["m9"][0]) == ("from_y", "from_x")


def test_an_engine_s_units_change_nothing():
    rows, truth = simulated(60, {"a": 1.5, "b": 1.0})
    own = pc.equal(rows["channel"], "a").to_numpy()
    rescaled = with_column(rows, "score", np.where(own, rows["score"].to_numpy() * 512 - 4096, rows["score"]))
    assert casmi_spec.apply("v4", rescaled).guesses == casmi_spec.apply("v4", rows).guesses
    assert casmi_spec.evaluate("v4", rescaled, truth).mrr == casmi_spec.evaluate("v4", rows, truth).mrr


def test_copies_of_an_engine_count_once_with_no_fit():
    rows, truth = simulated(300, {"weak": 0.3, "a": 2.0, "b": 2.0})
    weak, rng = channel_of(rows, "weak"), np.random.default_rng(0)

    def with_copies(noise):
        copies = [with_column(weak, "channel", [f"copy{n}"] * len(weak)) for n in range(4)]
        jittered = (weak["score"].to_numpy() + rng.normal(0, noise, len(weak)) for _ in copies)
        return keyed(pa.concat_tables([rows, *map(with_column, copies, ["score"] * 4, jittered)]))

    assert casmi_spec.apply("v4", with_copies(0)).guesses == casmi_spec.apply("v4", rows).guesses
    plain = unfitted_mrr(rows, truth)
    assert unfitted_mrr(with_copies(0.1), truth) == approx(plain, abs=0.03)
    assert unfitted_mrr(with_copies(0.1), truth, v4(copies_from=0.9999)) < plain - 0.1


def test_one_engine_s_scores_are_compared_across_roles():
    rng, rows, answers = np.random.default_rng(0), [], {}
    for at in range(300):
        scores = rng.normal(rng.normal(0, 10), 1, 2)
        rows += [
            (f"m{at}", "neighbours", f"known{at}", scores[0]),
            (f"m{at}", "analog", f"new{at}", scores[1]),
        ]
        answers[f"m{at}"] = f"known{at}" if scores[0] > scores[1] else f"new{at}"
    data = candidates(*rows), truth_of(answers)
    assert casmi_spec.evaluate("v4", *data).mrr > 0.98
    assert casmi_spec.evaluate(v4(same_scale=[]), *data).mrr < 0.95


def test_noise_earns_nothing():
    def noise(seed):
        rows, truth = simulated(200, dict.fromkeys("abc", 0), seed=seed)
        rng = np.random.default_rng(seed)
        rows = with_column(rows, "prior_databases", rng.choice(["", "x", "y;z", "w;x;z"], len(rows)))
        return with_column(rows, "prior_patents", rng.poisson(3, len(rows))), truth

    results = [casmi_spec.evaluate("v4", *noise(seed)) for seed in range(4)]
    assert np.mean([result.mrr for result in results]) == approx(results[0].no_skill, abs=0.02)


def test_known_answers_silence_engines_that_are_noise():
    result = casmi_spec.evaluate("v4", *simulated(300, {"good": 2.0, **dict.fromkeys("abc", 0)}))
    assert result.mrr == approx(result.channels["good"].mrr, abs=0.025)


@pytest.mark.parametrize("name", ["v3", "v4"])
def test_a_fit_follows_the_weights_of_the_molecules(name):
    first = np.arange(400) < 200
    dataset = casmi_spec.load_dataset(*simulated(400, {"a": 2.0 * first, "b": 2.0 * ~first}))
    policy = casmi_spec.load_policy(name)
    training = open_training(dataset, policy)
    for heavy, trusted, doubted in ((first, "a", "b"), (~first, "b", "a")):
        weighed = replace(training, sample=replace(training.sample, weight=np.where(heavy, 1.9, 0.1)))
        learned = policy.ranking.learn(weighed).learned.channels
        assert learned[trusted].candidate_terms["z_score"] > learned[doubted].candidate_terms["z_score"] + 0.4


def test_a_fit_on_top_hits_alone_is_calibrated_on_them():
    rng = np.random.default_rng(0)
    score = rng.normal(size=1500)
    chance = 1 / (1 + np.exp(0.5 - 1.5 * score))
    rows = candidates(*((f"m{at:04d}", "x", f"s{at}", value) for at, value in enumerate(score.tolist())))
    right = rng.random(len(score)) < chance
    truth = truth_of({f"m{at:04d}": f"s{at}" if own else f"other{at}" for at, own in enumerate(right)})
    ranking = casmi_spec.fit("v4", rows, truth).policy.ranking
    scores = ranking.apply(open_search(casmi_spec.load_dataset(rows), v4()))
    assert isinstance(scores, Probabilities)
    assert np.abs(scores.probability - chance).mean() < 0.03


def test_a_fit_that_does_not_converge_says_so(monkeypatch, caplog):
    data = simulated(100, {"a": 2.0})
    with caplog.at_level(logging.WARNING):
        casmi_spec.fit("v3", *data)
        assert "converge" not in caplog.text
        monkeypatch.setattr(logit, "_MOST_STEPS", 1)
        casmi_spec.fit("v3", *data)
    assert "did not converge" in caplog.text


def test_ranks_alone_are_enough():
    rows = keyed(
        pa.table(
            {"molecule_id": ["m"] * 3, "channel": ["library"] * 3, "smiles": [*"bca"], "rank": [1, 2, 3]}
        )
    )
    assert casmi_spec.apply("v4", rows).guesses == {"m": ["b", "c", "a"]}


@pytest.fixture(scope="module")
def data():
    return simulated(300, {"a": 1.0})


class TestPriors:
    def popular(self, rows, truth, name="prior_patents"):
        rate = np.where(is_answer(rows, truth), 30, 10) * np.random.default_rng(0).lognormal(
            0, 0.7, len(rows)
        )
        return with_column(rows, name, rate.round())

    def test_a_count_is_fitted(self, data):
        plain = casmi_spec.evaluate("v4", *data).mrr
        assert casmi_spec.evaluate("v4", self.popular(*data), data[1]).mrr > plain + 0.1
        bare = v4().having(ranking=v4().ranking.without_priors())
        assert casmi_spec.evaluate(bare, self.popular(*data), data[1]).mrr == plain

    def test_another_column_counts_only_once_it_is_declared(self, data):
        rows, plain = self.popular(*data, name="citations"), casmi_spec.evaluate("v4", *data).mrr
        assert casmi_spec.evaluate("v4", rows, data[1]).mrr == plain
        declared = v4(priors=[{"column": "citations", "spread": 1.0}])
        assert casmi_spec.evaluate(declared, rows, data[1]).mrr > plain + 0.1
        with pytest.raises(InputError, match="no column 'citations'"):
            casmi_spec.evaluate(declared, *data)

    def test_each_database_gets_its_own_coefficient(self, data):
        rows, truth = data
        good = np.random.default_rng(0).random(len(rows)) < np.where(is_answer(rows, truth), 0.8, 0.2)
        model = casmi_spec.fit(
            "v4", with_column(rows, "prior_databases", np.where(good, "good", "bad")), truth
        )
        terms = model.policy.ranking.learned.priors["prior_databases"].candidate_terms
        assert terms["in good"] > 0.8 and terms["in bad"] < -0.8

    @pytest.mark.parametrize(
        ("column", "values"), [("prior_patents", [0, None, 900]), ("prior_databases", ["x", None, "x;y;z"])]
    )
    def test_absent_is_average_and_not_zero(self, column, values):
        rows = candidates(*(("m", "x", name, 1.0) for name in ("rare", "absent", "common")))
        assert casmi_spec.apply("v4", with_column(rows, column, values)).guesses["m"] == [
            "common",
            "absent",
            "rare",
        ]

    def test_stating_no_database_is_never_evidence(self, data):
        rows, truth = data
        marked = with_column(rows, "prior_databases", np.where(is_answer(rows, truth), "", "x"))
        assert casmi_spec.evaluate("v4", marked, truth).mrr == casmi_spec.evaluate("v4", rows, truth).mrr

    def test_a_model_still_ranks_where_its_prior_is_missing(self, data):
        model = casmi_spec.fit("v4", self.popular(*data), data[1])
        rows = candidates(*ranked("a", "b c a"))
        assert casmi_spec.apply(model, rows).guesses == {"m": ["b", "c", "a"]}

    def test_text_is_refused(self):
        rows = with_column(candidates(*ranked("x", "a b")), "prior_patents", ["12", "many"])
        with pytest.raises(InputError, match="prior_patents"):
            casmi_spec.apply("v4", rows)


def test_v4_beats_every_engine_on_casmi499_even_with_no_fit(casmi499, real_data, tmp_path):
    result = casmi_spec.evaluate("v4", casmi499)
    casmi_spec.apply("v4", casmi499, output=tmp_path / "out.csv")
    no_fit = casmi_spec.score(tmp_path / "out.csv", real_data / "casmi499" / "truth.csv").mrr
    assert min(result.mrr, no_fit) >= 0.68 > max(channel.mrr for channel in result.channels.values())
    assert result.calibration.expected_mrr == approx(result.mrr, abs=0.02)
