import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes as a submission, and gives its path."""

    def save(content):
        path = tmp_path / "submission.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
