"""A package that is really installed, used from processes that know of it only through its entry points."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

import casmi_spec
from tests.helpers import EXAMPLE

POLICY = """\
schema_version: 1
name: outside
metric: top3
channels: [{match: analog, role: expansion}, {match: "*"}]
gates: [{then: {kind: drop_weak, channel: fragmenter}}]
ranking: {kind: trusted_votes, first: 2}
slots: [{kind: hold_back, role: expansion}]
"""
DATA = "--candidates", "candidates.csv", "--truth", "truth.csv"
NAMED = {"casmi-spec-outside": "1.2.3"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    shutil.copytree(Path(__file__).with_name("outside"), folder / "source")
    (folder / "outside.yaml").write_text(POLICY)
    install = "-m pip install --quiet --no-deps --no-index --no-build-isolation --target site ./source"
    subprocess.run([sys.executable, *install.split()], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def python(folder):
    def run(*arguments):
        path = os.pathsep.join([str(folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])])
        ran = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
        )
        assert ran.returncode == 0, ran.stderr.decode()
        return json.loads(ran.stdout)

    return run


@pytest.fixture(scope="module")
def command(python):
    return lambda *arguments: python("-m", "casmi_spec", *arguments, "--json")


@pytest.fixture(scope="module")
def model(command):
    return command("fit", "--policy", "outside.yaml", *DATA, "-o", "model.json")


def test_evaluate_uses_every_kind_and_keys_in_workers(command, folder):
    options = "--submission", "scored.csv", "--no-cache", "--jobs", "2"
    result = command("evaluate", "--policy", "outside.yaml", *DATA, *options)
    assert (result["signature"]["plugins"], result["signature"]["metric"]) == (NAMED, "top3")
    assert [rule["status"] for rule in result["rules"]] == ["fired", "fired"]
    assert result["cutoff"] == 3
    assert result["mrr"] == approx(casmi_spec.score(folder / "scored.csv", folder / "truth.csv").mrr)


def test_a_model_names_its_plugin_and_applies(model, command):
    assert model["signature"]["plugins"] == NAMED
    assert model["policy"]["ranking"]["learned"].keys() == {"analog", "fingerprint", "fragmenter", "library"}
    applied = command("apply", "--model", "model.json", *DATA[:2], "-o", "guesses.csv")
    assert applied["signature"]["plugins"] == NAMED
    assert {len(guesses) for guesses in applied["guesses"].values()} == {3}


def test_without_the_plugin_the_error_names_it(model, folder, cli):
    ran = cli(
        "apply",
        "--model",
        folder / "model.json",
        "--candidates",
        EXAMPLE / "candidates.csv",
        "-o",
        folder / "x.csv",
    )
    assert ran.status == 2
    assert "there is no ranking 'trusted_votes'" in ran.stderr
    assert "casmi-spec-outside 1.2.3" in ran.stderr


def test_tune_sets_its_fields(command):
    result = command("policy", "tune", "--policy", "outside.yaml", *DATA, "--set", "ranking.first=1,3")
    assert len({trial["mrr"] for trial in result["trials"]}) == 2
    assert result["signature"]["plugins"] == NAMED


def test_its_importer_is_a_format(command, folder):
    (folder / "acme.csv").write_text("Query,Structure,AcmeFit\nq1,CCO,3\nq1,COC,2\n")
    result = command("import", "acme", "acme.csv", "-o", "imported.csv")
    assert result["signature"]["plugins"] == NAMED
    assert casmi_spec.apply("v4", folder / "imported.csv").guesses == {"q1": ["CCO", "COC"]}


def test_it_works_in_the_users_own_worker_processes_and_keeps_the_contract(model, python):
    script = """
import json, loky, casmi_spec, casmi_spec.testing, casmi_spec_outside as outside
for stage in (outside.TrustedVotes, outside.DropWeak, outside.HoldBack(role="expansion")):
    casmi_spec.testing.check_stage(stage)
model = casmi_spec.load_model("model.json")
there = loky.get_reusable_executor(1).submit(casmi_spec.apply, model, "candidates.csv").result()
print(json.dumps([there.guesses == casmi_spec.apply(model, "candidates.csv").guesses, there.signature.plugins]))
"""
    assert python("-c", script) == [True, NAMED]
