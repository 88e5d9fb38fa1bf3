"""The tutorial's commands, run as written on the published files, give the output that it shows."""

import glob
import re
import runpy
import shlex
import subprocess
import tarfile
from collections import Counter
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from tests.helpers import ROOT

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)


def rows_of(table):
    return Counter(
        zip(*table.select(["molecule_id", "channel", "smiles", "score"]).to_pydict().values(), strict=True)
    )


@pytest.fixture
def clone(real_data, tmp_path, monkeypatch):
    with tarfile.open(real_data / "casmi499" / "native_outputs.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    Path("top1.py").write_text(re.search(r"```py\n(.*?)```", PAGE, re.DOTALL)[1])
    return tmp_path


def test_the_tutorial(real_data, clone, cli, capsys):
    printed = {}
    for line, shown in STEPS:
        program, *words = shlex.split(line)
        if program == "casmi-spec":
            ran = cli(*(match for word in words for match in sorted(glob.glob(word)) or [word]))
            assert ran.status == 0, ran.stderr
            printed[line] = ran.stdout
        elif program == "python":
            runpy.run_path(words[0])
            printed[line] = capsys.readouterr().out
        elif program not in ("git", "cd"):
            subprocess.run(["sh", "-c", line], check=True)
        assert shown in printed.get(line, "")

    top_hits = [row for row in pyarrow.csv.read_csv("annotations.csv").to_pylist() if row["rank"] == 1]
    assert sum(row["known"] for row in top_hits) == 125
    assert any(row["accepted"] for row in top_hits)
    errors = sorted(abs(row["mass_error_ppm"]) for row in top_hits)
    assert errors[len(errors) // 2] < 1, "the challenges' m/z values are calculated"

    imported = sum((rows_of(pyarrow.csv.read_csv(path)) for path in clone.glob("channels/*")), Counter())
    assert imported == rows_of(pq.read_table(real_data / "casmi499" / "candidates.parquet"))

    published = pyarrow.csv.read_csv(real_data / "casmi499" / "published_ranks.csv")
    ranges = [line.split() for line in printed["python top1.py"].splitlines()]
    assert len(ranges) == 6
    for engine, worst, best in ranges:
        assert int(worst) <= published[engine].to_pylist().count(1) <= int(best)
