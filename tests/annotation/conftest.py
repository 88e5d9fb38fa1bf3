import pytest

from tests.annotation.studies import engine_files


@pytest.fixture
def engines(tmp_path):
    return engine_files(tmp_path)
