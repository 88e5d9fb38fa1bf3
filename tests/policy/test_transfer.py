"""A fitted model gives probabilities only on data like its own, and refuses data that it would rank wrongly."""

import json

import numpy as np
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import casmi_spec
from casmi_spec import InputError
from casmi_spec.policy.drift import drift_between
from casmi_spec.policy.drift_version_1 import drift_from_ranking
from casmi_spec.policy.engine import open_search, open_training
from casmi_spec.policy.inputs import inputs_of
from tests.helpers import EXAMPLE, ROOT, candidates, keyed, policy, ranked, simulated, table

SKILLS = {"a": 2, "b": 1.5, "c": 1.5}
V2 = casmi_spec.load_policy("v2")
WITH_PROBABILITIES = pytest.mark.parametrize("name", ["v2", "v3", "v4"])


def rescored(rows, change, channel="a"):
    score = rows["score"].to_numpy()
    changed = np.where(pc.equal(rows["channel"], channel), change(score), score)
    return rows.set_column(rows.column_names.index("score"), "score", [changed])


def top_hits(rows):
    best = rows.group_by(["molecule_id", "channel"]).aggregate([("score", "max")])
    joined = rows.join(best, ["molecule_id", "channel"])
    kept = joined.filter(pc.equal(joined["score"], joined["score_max"])).drop_columns("score_max")
    return keyed(kept.drop_columns("key")) if "key" in rows.column_names else kept


def study(seed, skills=SKILLS, **shape):
    rows, truth = simulated(150, skills, seed=seed, **shape)
    return rescored(rows, lambda score: score + 10), truth


@WITH_PROBABILITIES
def test_data_like_the_fits_gets_probabilities(name, caplog):
    applied = casmi_spec.apply(casmi_spec.fit(name, *study(0)), study(1)[0])
    assert applied.withheld == [] and "simulated example" not in caplog.text
    assert applied.expected_mrr == pytest.approx(casmi_spec.evaluate(name, *study(1)).mrr, abs=0.06)


@WITH_PROBABILITIES
@pytest.mark.parametrize(
    ("other", "said"),
    [
        (lambda: top_hits(study(1)[0]), "the length of the lists of a is typically 1, against 12"),
        (lambda: study(1, pool_size=40)[0], "the number of candidates"),
        (lambda: study(1, dict.fromkeys(SKILLS, 0.3))[0], "agree on the best candidate"),
    ],
)
def test_other_data_is_ranked_without_probabilities(name, other, said, tmp_path):
    applied = casmi_spec.apply(casmi_spec.fit(name, *study(0)), other(), posteriors=tmp_path / "p.csv")
    assert applied.expected_mrr is None and applied.n_fallback == 0
    assert said in " ".join(applied.withheld)
    written = pyarrow.csv.read_csv(tmp_path / "p.csv")
    assert written["posterior"].null_count == len(written) > 0


@pytest.mark.parametrize("name", ["v1", "v2", "v3", "v4"])
@pytest.mark.parametrize(
    ("skills", "flip"),
    [(SKILLS, np.negative), (SKILLS, lambda score: 20 - score), ({"a": 2}, np.negative)],
    ids=["negated", "as a distance", "alone"],
)
def test_a_reversed_channel_is_refused(name, skills, flip):
    with pytest.raises(InputError, match="scores of 'a' run the other way"):
        casmi_spec.apply(casmi_spec.fit(name, *study(0, skills)), rescored(study(1, skills)[0], flip))


def test_another_scale_is_refused_only_by_a_ranking_that_reads_the_scale():
    rescaled = rescored(study(1)[0], lambda score: score * 100)
    with pytest.raises(InputError, match="on another scale"):
        casmi_spec.apply(casmi_spec.fit("v2", *study(0)), rescaled)
    assert "best score of a" in casmi_spec.apply(casmi_spec.fit("v3", *study(0)), rescaled).withheld[0]


def test_no_probability_comes_from_no_answers_or_a_handful():
    rows, truth = study(0)
    for model in ("v4", casmi_spec.fit("v3", rows, keyed(truth.slice(0, 8)))):
        applied = casmi_spec.apply(model, rows)
        assert applied.expected_mrr is None and applied.withheld
        assert applied.to_arrow()["posterior"].null_count == 150 * 12


def test_a_model_of_version_1_is_checked_as_far_as_its_figures_allow():
    stored, rows = ROOT / "tests/product/stored-0.1.0", pyarrow.csv.read_csv(EXAMPLE / "candidates.csv")
    assert json.loads((stored / "v3.json").read_text())["format_version"] == 1
    assert casmi_spec.apply(stored / "v3.json", rows).withheld == []
    assert "only its top hits" in " ".join(casmi_spec.apply(stored / "v3.json", top_hits(rows)).withheld)
    with pytest.raises(InputError, match="'fragmenter' run the other way"):
        casmi_spec.apply(stored / "v3.json", rescored(rows, np.negative, "fragmenter"))


def test_random_halves_of_a_real_study_keep_their_probabilities(casmi499):
    training, alarms = open_training(casmi499, casmi_spec.load_policy("v3")), 0
    for seed in range(40):
        half = training.sample.folds(2, seed).held_out()[0]
        known = training.take(half)
        alarms += any(
            drift_between(inputs_of(known.search, known.sample), inputs_of(training.search.take(~half)))
        )
    assert alarms <= 2


def test_a_model_of_the_early_contests_gives_no_probability_for_the_late_one(real_data):
    folder = real_data / "casmi499"
    rows, molecules = (
        pq.read_table(folder / "candidates.parquet"),
        pyarrow.csv.read_csv(folder / "molecules.csv"),
    )
    truth = pyarrow.csv.read_csv(folder / "truth.csv")
    late = molecules.filter(pc.equal(molecules["subset"], "CASMI2022"))
    early = truth.filter(pc.invert(pc.is_in(truth["molecule_id"], late["molecule_id"].combine_chunks())))
    applied = casmi_spec.apply(casmi_spec.fit("v3", rows, early), rows, late)
    assert applied.expected_mrr is None and applied.withheld


def test_a_prior_that_the_fit_had_is_missed():
    rows, truth = study(0)
    counts = np.tile(np.random.default_rng(0).poisson(5, len(rows) // 3), 3)
    model = casmi_spec.fit("v4", rows.append_column("prior_papers", [counts]), truth)
    assert casmi_spec.apply(model, study(1)[0]).withheld == [
        "the data lacks 'prior_papers', which the fit had"
    ]


@pytest.mark.parametrize("size", [1, 3, 8])
def test_a_few_molecules_are_enough_to_show_top_hits(size):
    rows, truth = study(0, {"a": 2})
    few = keyed(rows.filter(pc.is_in(rows["molecule_id"], truth["molecule_id"].combine_chunks()[:size])))
    model = casmi_spec.fit("v4", *study(1, {"a": 2}))
    assert casmi_spec.apply(model, few).withheld == []
    assert "a gives only its top hits" in casmi_spec.apply(model, top_hits(few)).withheld[0]


def test_three_molecules_are_enough_to_show_a_changed_sign():
    rows, truth = study(1)
    few = keyed(rows.filter(pc.is_in(rows["molecule_id"], truth["molecule_id"].combine_chunks()[:3])))
    with pytest.raises(InputError, match="scores of 'a' run the other way"):
        casmi_spec.apply(casmi_spec.fit("v3", *study(0)), rescored(few, np.negative))


def test_evaluate_tests_withheld_probabilities_but_does_not_hand_them_out(tmp_path):
    rows, truth = study(0)
    model = casmi_spec.fit("v3", rows, keyed(truth.slice(0, 75)))
    result = casmi_spec.evaluate(
        None, top_hits(rows), keyed(truth.slice(75)), model=model, posteriors=tmp_path / "p.csv"
    )
    written = pyarrow.csv.read_csv(tmp_path / "p.csv")
    assert result.calibration and written["posterior"].null_count == len(written) > 0
    assert result.to_arrow("candidates")["posterior"].null_count == len(written)


def test_with_no_model_a_channel_that_opposes_the_others_is_named(caplog):
    rows = study(0, dict.fromkeys("abc", 3))[0]
    casmi_spec.apply("v4", rows)
    assert "put last" not in caplog.text
    casmi_spec.apply("v4", rescored(rows, np.negative))
    assert "the scores of 'a' put last" in caplog.text


def test_scores_a_few_times_as_large_are_still_ranked():
    doubled = rescored(study(1)[0], lambda score: score * 2)
    assert "best score of a" in " ".join(casmi_spec.apply(casmi_spec.fit("v2", *study(0)), doubled).withheld)


def test_a_channel_that_lists_nothing_where_the_fit_had_scores_is_no_fault():
    training = open_training(casmi_spec.load_dataset(*study(0)), casmi_spec.load_policy("v3"))
    first, *others = training.search.channels
    silent = training.search.with_channels([first.switched_off(np.ones(150, dtype=bool)), *others])
    drift = drift_between(inputs_of(training.search), inputs_of(silent))
    assert "the length of the lists of a is typically 0" in " ".join(drift.differences)
    assert drift.reversed_channels == drift.rescaled_channels == []


def test_a_calibrated_merge_of_version_1_knows_a_changed_sign_though_its_range_spans_zero():
    rows, truth = study(0)
    scores = rows["score"].to_numpy().copy()
    scores[pc.index(rows["channel"], "a").as_py()] = -20
    training = open_training(casmi_spec.load_dataset(rescored(rows, lambda _: scores), truth), V2)
    ranking = V2.ranking.fit(training)
    for data, expected in ((rows, []), (rescored(rows, np.negative), ["a"])):
        search = open_search(casmi_spec.load_dataset(data), V2)
        assert drift_from_ranking(ranking, 150, search).reversed_channels == expected


def test_a_posterior_of_version_1_notices_other_leads_and_a_changed_sign_in_a_small_run():
    def differences(rows):
        return " ".join(
            drift_from_ranking(ranking, 150, open_search(casmi_spec.load_dataset(rows), v3)).differences
        )

    v3, (rows, truth) = casmi_spec.load_policy("v3"), study(1)
    ranking = casmi_spec.fit(v3, *study(0)).policy.ranking
    few = keyed(rows.filter(pc.is_in(rows["molecule_id"], truth["molecule_id"].combine_chunks()[:3])))
    assert differences(rows) == differences(few) == ""
    assert "the lead of the best score of a" in differences(rescored(rows, lambda score: score / 5 + 10))
    assert "another sign" in differences(rescored(few, np.negative))


def test_a_channel_that_the_model_knows_and_the_data_lacks_is_no_misspelling():
    weighted = policy(ranking={"kind": "posterior", "weights": {"engine1": 2}})
    model = casmi_spec.fit(weighted, *simulated(30, {"engine1": 2, "engine2": 2}))
    model = model.model_copy(update={"fitted_on": []})
    rows, truth = simulated(30, {"engine2": 2}, seed=1)
    call = {"model": model, "candidates": rows, "allow_other_channels": True}
    lists = casmi_spec.evaluate(truth=truth, **call).to_frame("candidates")["smiles"]
    assert lists.tolist() == casmi_spec.apply(**call).to_frame()["smiles"].tolist()


def test_explain_marks_the_answer_when_a_channel_that_the_model_does_not_know_is_left_out():
    model = casmi_spec.fit("v1", *simulated(30, {"a": 2})).model_copy(update={"fitted_on": []})
    rows = candidates(*ranked("a", "x y"), *ranked("other", "p q r s"))
    truth = keyed(table("molecule_id,smiles", ("m", "y")))
    found = casmi_spec.explain("m", None, rows, truth, model=model, allow_other_channels=True)
    assert [(each.smiles, each.is_truth) for each in found.candidates] == [("x", False), ("y", True)]
