"""The published and trial figures on casmi499."""

import numpy as np
import pytest
from pytest import approx

import casmi_spec
from tests.helpers import policy


@pytest.mark.parametrize(
    ("ranking", "trial"),
    [
        ({"kind": "rrf"}, 0.646),
        ({"kind": "rrf", "quality_weighted": True}, 0.657),
        ({"kind": "borda"}, 0.650),
        ({"kind": "combmnz"}, 0.656),
        ({"kind": "z_sum"}, 0.667),
        ({"kind": "rrf", "k": 3}, 0.683),
    ],
)
def test_trial_figures(casmi499, ranking, trial):
    assert casmi_spec.evaluate(policy(ranking=ranking), casmi499).ties.expected == approx(trial, abs=0.003)


def test_v3_beats_every_channel_and_scores_as_its_submission(casmi499, real_data, tmp_path):
    results = [
        casmi_spec.evaluate("v3", casmi499, seed=seed, submission=tmp_path / "out.csv") for seed in range(5)
    ]
    assert np.mean([result.mrr for result in results]) >= 0.685
    assert (results[0].c, results[0].channels["deepmass"].mrr) == approx((0.9198, 0.652), abs=2e-4)
    assert casmi_spec.score(tmp_path / "out.csv", real_data / "casmi499/truth.csv").mrr == results[-1].mrr


def test_diagnose_finds_the_two_deepmass_variants(casmi499):
    result = casmi_spec.diagnose("v1", casmi499)
    assert [pair.channels for pair in result.witnesses.pairs if pair.near_copy] == [
        ("deepmass", "deepmass_public")
    ]
    assert result.null.closed_form == approx(0.3665, abs=1e-4)
    assert result.null.mean == approx(result.null.closed_form, abs=1e-3)
