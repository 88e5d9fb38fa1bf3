import csv

import pytest

from casmi_spec.importers.convert import import_candidates


@pytest.fixture
def write(tmp_path):
    """Writes the files, and gives their folder."""

    def written(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "in"

    return written


@pytest.fixture
def run(write, tmp_path):
    """Writes the files, imports their folder, and gives the result and the rows."""

    def imported(format, files, **options):
        result = import_candidates(format, write(files), tmp_path / "out.csv", **options)
        with (tmp_path / "out.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return result, [(*list(row.values())[:3], float(row.get("score") or row["rank"])) for row in rows]

    return imported
