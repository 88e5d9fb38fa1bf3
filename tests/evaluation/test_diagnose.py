"""Each effect is planted in SIMULATED data, and its absence is tried too."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pytest import approx

import casmi_spec
from benchmarks import error_rates
from casmi_spec.evaluation.diagnostics.admission import admission
from casmi_spec.evaluation.diagnostics.base import Subject
from casmi_spec.evaluation.diagnostics.confidence import confidence
from casmi_spec.evaluation.diagnostics.duds import dud_effect
from casmi_spec.evaluation.diagnostics.mock_witness import mock_witness
from casmi_spec.evaluation.diagnostics.null import null_scores, permutation_null
from casmi_spec.evaluation.diagnostics.pool_size import pool_size
from casmi_spec.evaluation.diagnostics.redundancy import redundancy
from casmi_spec.evaluation.diagnostics.row_order import row_order
from casmi_spec.evaluation.diagnostics.sensors import sensor_failure
from casmi_spec.policy.engine import open_training
from tests.helpers import candidates, keyed, policy, simulated, table


def case(rows, truth, kind="z_sum"):
    dataset, ranking = casmi_spec.load_dataset(rows, truth), policy(ranking={"kind": kind})
    return Subject(dataset, ranking, open_training(dataset, ranking), 5, 0)


def with_scores(rows, scores):
    return rows.set_column(3, "score", pa.array(scores))


def test_the_null_is_that_of_really_random_scores():
    sizes = np.arange(100) % 40 + 1
    noise = [case(*simulated(100, {"x": 0}, pool_size=sizes, seed=seed)) for seed in range(150)]
    real, drawn = [each.scored.outcome.expected.mean() for each in noise], null_scores(noise[0], 2000, 1)
    null = permutation_null(noise[0], drawn, 1)
    assert (null.mean, np.mean(real)) == approx((null.closed_form,) * 2, abs=0.005)
    assert null.sd == approx(np.std(real), rel=0.15)
    assert np.mean(np.array(real) > null.p99) < 0.04


def test_the_bar_rises_with_the_ideas_tried():
    skilled = case(*simulated(200, {"x": 1}))
    once, often, absurd = (
        permutation_null(skilled, null_scores(skilled, 2000, tried), tried) for tried in (1, 20, 10**6)
    )
    assert once.p99 == once.p99_adjusted < often.p99_adjusted < absurd.p99_adjusted
    assert not often.concern


@pytest.mark.parametrize("planted", [True, False])
def test_mock_witness(planted):
    rng, concerns = np.random.default_rng(0), []
    for _ in range(1 if planted else 30):
        rows, answers = [], []
        for index in range(80):
            pool = ["C" * (index % 40 + 2) + end for end in ("O", "N", "F", "OC", "C=O")]
            rows += [(f"m{index}", "x", smiles, 0.0) for smiles in pool]
            answers.append((f"m{index}", pool[0 if planted else rng.integers(5)]))
        own = case(candidates(*rows), keyed(table("molecule_id,smiles", *answers[: 80 if planted else 40])))
        concerns.append(mock_witness(own, null_scores(own, 2000, 1)).concern)
    assert all(concerns) if planted else sum(concerns) <= 2


@pytest.mark.parametrize("tied", [True, False])
def test_row_order(tied):
    def leaks(seed, planted):
        rows, truth = simulated(100, {"x": 1}, seed=seed)
        is_answer = pc.is_in(rows["smiles"], truth["smiles"]).to_numpy()
        scores = rows["score"].to_numpy().round() if tied else rows["score"].to_numpy()
        order = np.lexsort((is_answer * planted, -scores * tied))
        found = row_order(case(keyed(with_scores(rows, scores).take(order)), truth))
        return found.concern

    assert leaks(0, True)
    assert np.mean([leaks(seed, False) for seed in range(100)]) < 0.1


def test_redundancy():
    rows, truth = simulated(400, {"a": 1.5, "b": 1.5, "c": 1.5})
    independent = redundancy(case(rows, truth))
    assert (independent.concern, independent.effective_channels) == (False, approx(3, abs=0.3))
    a, b, c = np.split(rows["score"].to_numpy(), 3)
    copied = redundancy(case(with_scores(rows, np.concatenate([a, a + 0.1 * b, c])), truth))
    assert [pair.channels for pair in copied.pairs if pair.near_copy] == [("a", "b")]
    assert copied.effective_channels == approx(3 / (1 + 2 * copied.mean_correlation)) == approx(1.8, abs=0.2)


def test_admission():
    rows, truth = simulated(400, {"good": 2, "wide": 1, "noise": 0})
    hidden = pc.and_(pc.less(rows["molecule_id"], "m00100"), pc.not_equal(rows["channel"], "wide"))
    worth = admission(case(keyed(rows.filter(pc.invert(hidden))), truth, "posterior")).channels
    assert {name: own.earns_place for name, own in worth.items()} == {
        "good": True,
        "wide": True,
        "noise": False,
    }
    assert (worth["wide"].coverage_gain, worth["good"].coverage_gain) == (0.25, 0)
    assert worth["noise"].oracle_gain > worth["noise"].cost


def test_scores_that_do_not_compare_across_molecules():
    rows, truth = simulated(300, {"x": 2})
    plain = confidence(case(rows, truth))
    assert not plain.concern
    assert plain.channels["x"].within == approx(plain.channels["x"].pooled, abs=0.02)
    assert plain.risk_by_coverage[0][1] < plain.risk_by_coverage[-1][1]
    offsets = np.repeat(np.random.default_rng(0).normal(0, 20, 300), 12)
    assert confidence(case(with_scores(rows, rows["score"].to_numpy() + offsets), truth)).not_comparable == [
        "x"
    ]


def test_confidence_on_noise_tells_nothing():
    assert sum(confidence(case(*simulated(100, {"x": 0}, seed=seed))).concern for seed in range(20)) >= 17


def test_dud_effect():
    # Where only large pools hold the truth, a fitted model learns to trust a pool for its size.
    sizes = np.arange(400) % 12 + 2
    rows, truth = simulated(400, {"x": 9}, pool_size=sizes)
    rows = with_scores(rows, 1.0 * pc.is_in(rows["smiles"], truth["smiles"]).to_numpy())
    answers = np.where(
        np.random.default_rng(0).random(400) < sizes / 14,
        truth["smiles"].to_numpy(),
        truth["molecule_id"].to_numpy(),
    )
    assert dud_effect(
        case(rows, keyed(pa.table({"molecule_id": truth["molecule_id"], "smiles": answers})), "posterior")
    ).concern
    assert not dud_effect(case(*simulated(400, {"x": 2}), "calibrated")).concern


def test_pool_size_is_told_from_mass():
    rng = np.random.default_rng(0)
    mass = rng.uniform(100, 1000, 600)

    def found(skill, sizes):
        return pool_size(case(*simulated(600, {"x": skill}, pool_size=sizes, columns={"precursor_mz": mass})))

    assert "at equal mass too" in found(1, rng.integers(2, 60, 600)).verdict
    assert "mass may be the cause" in found(6 - mass / 150, (mass / 20).astype(int)).verdict
    assert "does not fall" in found(9, rng.integers(2, 60, 600)).verdict
    noise = found(0, rng.integers(2, 60, 600))
    assert [band.mrr for band in noise.bands[2:]] == approx(
        [band.no_skill for band in noise.bands[2:]], abs=0.04
    )


def test_sensor_failure():
    def found(seed, broken):
        rng = np.random.default_rng(seed)
        adduct = rng.choice(["[M+H]+", "[M-H]-", "[M+Na]+"], 200)
        columns = {
            "adduct": adduct,
            "collision_energy_ev": [[20.0], [20.0, 40.0]] * 100,
            "other": rng.random(200),
        }
        skills = {"x": np.where(adduct == "[M+Na]+", broken, 2), "y": 2}
        return sensor_failure(case(*simulated(200, skills, columns=columns, seed=seed)))

    clear = {(test.sensor, test.column, test.worst) for test in found(0, broken=-1).tests if test.p < 0.05}
    assert clear == {(sensor, "adduct", "[M+Na]+") for sensor in ("x", "policy test")}
    assert np.mean([found(seed, broken=2).concern for seed in range(100)]) < 0.09


@pytest.mark.parametrize("options", [{"coverage": 0}, {"pool_size": 1}, {}])
def test_degenerate_data_gets_a_diagnosis(options):
    result = casmi_spec.diagnose("v3", *simulated(3, {"x": 1}, **options))
    assert result.effective_channels == 1
    assert "data:image/svg+xml" in casmi_spec.to_html(result)


def test_the_mock_witness_sees_priors_whatever_the_policy():
    rows, truth = error_rates.repeated_noise(0, repeats=1)
    popular = pc.if_else(pc.is_in(rows["smiles"], truth["smiles"]), 50, 1)
    for data, priors in [
        (rows, []),
        (keyed(rows.drop_columns("key").append_column("prior_n", popular)), ["prior_n"]),
    ]:
        found = casmi_spec.diagnose("v1", data, truth).mock_witness
        assert (found.priors, found.concern) == (priors, bool(priors))
