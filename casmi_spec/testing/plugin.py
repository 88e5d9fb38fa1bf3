"""The pytest plugin. Every suite in the environment loads it, so it imports nothing until a fixture is used."""

from pathlib import Path
from types import ModuleType

import pytest


@pytest.fixture
def casmi() -> ModuleType:
    """The assertions and strategies of `casmi_spec.testing`."""
    import casmi_spec.testing

    return casmi_spec.testing


@pytest.fixture
def casmi_example(tmp_path: Path) -> Path:
    """A folder with a copy of the simulated example's files, as `casmi-spec example` writes them."""
    from casmi_spec.data.example import copy_example

    folder = tmp_path / "casmi_example"
    copy_example(folder)
    return folder


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that takes `casmi_key_case` or `casmi_score_case` runs once for each conformance case."""
    for kind in ("key", "score"):
        if (name := f"casmi_{kind}_case") in metafunc.fixturenames:
            from casmi_spec.conformance.cases import key_cases, score_cases

            cases = key_cases() if kind == "key" else score_cases()
            metafunc.parametrize(name, cases, ids=[case.name for case in cases])
