import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import casmi_spec
from casmi_spec.cli import cli as command_line
from tests.helpers import EXAMPLE, ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """One cache for the whole run, shared by parallel test processes, and never the user's."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "CASMI_SPEC_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
        )
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.delenv("CASMI_SPEC_NO_CACHE", raising=False)
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CASMI_SPEC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("CASMI_SPEC_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data is not in the repository; set CASMI_SPEC_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def casmi499(real_data):
    folder = real_data / "casmi499"
    return casmi_spec.load_dataset(
        folder / "candidates.parquet", folder / "truth.csv", folder / "molecules.csv"
    )


@pytest.fixture(scope="session")
def example():
    return casmi_spec.load_dataset()


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """The current folder, holding a copy of the example's files."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli():
    """Runs the command line in this process. A traceback fails the test."""

    def run(*arguments):
        result = CliRunner().invoke(command_line, [str(each) for each in arguments], catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run
