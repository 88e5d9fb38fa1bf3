import os
import subprocess
import sys
from pathlib import Path

import pytest

from casmi_spec import cli as program

FULL = Path("/dev/full")
AUDIT = "audit submission.csv"


def run(arguments, **streams):
    command = [sys.executable, "-m", "casmi_spec", *arguments.split()]
    return subprocess.run(command, text=True, **{"stderr": subprocess.PIPE} | streams)


@pytest.mark.skipif(not FULL.exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [AUDIT, f"{AUDIT} --json", "schema policy", "--help"])
def test_a_full_disk_under_standard_output_is_one_message(arguments, workdir):
    with FULL.open("w") as full:
        done = run(arguments, stdout=full)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "free some space" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows has no EPIPE")
@pytest.mark.parametrize(
    ("arguments", "status"), [(AUDIT, 0), ("audit candidates.csv --json", 1), ("schema policy", 141)]
)
def test_a_reader_that_has_gone_changes_no_verdict(arguments, status, workdir):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(arguments, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, "")


def test_click_is_told_not_to_expand_arguments_on_windows(monkeypatch):
    calls = []
    monkeypatch.setattr(program, "cli", lambda **options: calls.append(options))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(program.gc, "set_threshold", lambda _: None)
    program.main()
    assert calls[0]["windows_expand_args"] is False
