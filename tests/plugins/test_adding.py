import random
from typing import Literal

import numpy as np
import pytest

import casmi_spec
from casmi_spec import InputError, plugins
from casmi_spec.stages.ranking import RANKINGS
from casmi_spec.testing import check_stage
from tests.helpers import EXAMPLE, candidates, policy, ranked


@pytest.fixture(autouse=True)
def _forget_what_is_added(monkeypatch):
    for name in ("_kinds", "_plugins"):
        monkeypatch.setattr(RANKINGS, name, dict(getattr(RANKINGS, name)))


def ranking(evidence, name="mine"):
    class Mine(plugins.Ranker):
        """Made for a test."""

        kind: Literal[name] = name

        def evidence(self, channel, search):
            return channel.dense(evidence(channel), search.pool.n_candidates)

    return Mine


def test_a_notebook_cell_can_be_run_again():
    rows = candidates(*ranked("x", "a b"))
    for sign, expected in ((1, ["b", "a"]), (-1, ["a", "b"])):
        plugins.add(ranking(lambda channel, sign=sign: sign * channel.rank), plugin="notebook", version="2")
        applied = casmi_spec.apply(policy(ranking={"kind": "mine"}), rows)
        assert applied.guesses["m"] == expected
    assert str(applied.signature).endswith("plugins:notebook=2")


def test_no_plugin_replaces_a_built_in_kind_or_anothers():
    with pytest.raises(InputError, match="casmi-spec already has the ranking 'rrf'"):
        plugins.add(ranking(None, "rrf"))
    plugins.add(ranking(None), plugin="first")
    with pytest.raises(InputError, match="first already has"):
        plugins.add(ranking(None), plugin="second")


@pytest.mark.parametrize("kind", ["os:system", "casmi_spec.stages.ranking.rrf:Rrf"])
def test_a_policy_cannot_name_an_import_path(kind):
    with pytest.raises(InputError, match="there is no ranking"):
        policy(ranking={"kind": kind})


def _in_place(channel):
    channel.score[:] -= 1
    return channel.z


@pytest.mark.parametrize(
    ("evidence", "breach"),
    [
        (lambda channel: np.array([random.random() for _ in channel.score]), "changes from run to run"),
        (lambda channel: np.cos(channel.rank * len(channel.score)), "other molecules"),
        (_in_place, "in place"),
    ],
)
def test_the_contract_catches_a_faulty_stage(evidence, breach):
    with pytest.raises(AssertionError, match=breach):
        check_stage(ranking(evidence))


def test_a_profile_from_a_file_scores_its_own_cutoff_and_travels_in_the_model(tmp_path, cli, monkeypatch):
    (tmp_path / "mrr2.yaml").write_text("name: mrr2\ncutoff: 2\n")
    files = EXAMPLE / "submission.csv", EXAMPLE / "truth.csv"
    ranks = casmi_spec.score(*files, ranks=True).ranks.values()
    scored = cli("score", files[0], "--truth", files[1], "--metric", tmp_path / "mrr2.yaml", "--json").json
    assert scored["mrr"] == pytest.approx(sum(1 / rank for rank in ranks if rank in (1, 2)) / len(ranks))

    (tmp_path / "p.yaml").write_text(
        "schema_version: 1\nname: p\nmetric: mrr2.yaml\nranking: {kind: posterior}\n"
    )
    model = casmi_spec.fit(tmp_path / "p.yaml", output=tmp_path / "model.json")
    assert model.signature.metric == scored["signature"]["metric"]
    (tmp_path / "mrr2.yaml").write_text("name: mrr2\ncutoff: 3\n")
    assert casmi_spec.load_policy(tmp_path / "p.yaml").digest != model.signature.policy
    guesses = casmi_spec.apply(tmp_path / "model.json", EXAMPLE / "candidates.csv").guesses
    assert {len(each) for each in guesses.values()} == {2}
