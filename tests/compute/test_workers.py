import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import casmi_spec
from casmi_spec.compute import cache, cluster
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
from casmi_spec.compute.workers import LocalWorkers
from casmi_spec.core.errors import InputError, WorkerDiedError
from tests.helpers import ROOT

TEXTS = [f"t{index}" for index in range(40)]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")
SLOW_KEYS = """
import signal
# Tests that were started in the background inherit a shell's order to ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
import pyarrow as pa, casmi_spec
spellings = [f"Cc1c(O)cc2oc3cc(O)cc(O)c3c(=O)c2c1O name{n}" for n in range(3000)]
casmi_spec.keys(pa.table({"smiles": spellings}), "out.csv")
"""
UNGUARDED = """
import casmi_spec
with casmi_spec.settings(jobs=2, cache=False):
    print(casmi_spec.evaluate().model_dump_json())
"""
SLOW_WORK = """
import time
from casmi_spec.core.progress import progress
with progress("slow work", 2):
    time.sleep(1.5)
"""


def fragile(tmp_path):
    return Task("test", "tests.compute.tasks:dies_on_poison", 1.0, (str(tmp_path / "died"),))


@pytest.mark.parametrize(
    ("seconds", "jobs", "in_this_process"), [(1e-3, 2, True), (1.0, 1, True), (1.0, 2, False)]
)
def test_a_pool_is_used_only_where_it_pays(seconds, jobs, in_this_process):
    with casmi_spec.settings(jobs=jobs, cache=False):
        used = set(compute(Task("test", "tests.compute.tasks:process_id", seconds), TEXTS).values())
    assert (str(os.getpid()) in used) == in_this_process


def test_a_structure_that_kills_its_worker_is_named_and_not_cached(tmp_path, empty_cache):
    with casmi_spec.settings(jobs=2), pytest.raises(WorkerDiedError, match="'poison'"):
        compute(fragile(tmp_path), [*TEXTS, "poison"])
    assert cache.recall(fragile(tmp_path).name, ["t0", "poison"]) == {"t0": "T0"}


def test_a_worker_that_dies_once_changes_nothing(tmp_path, empty_cache, caplog):
    with casmi_spec.settings(jobs=2):
        assert compute(fragile(tmp_path), ["once", *TEXTS]) == {
            text: text.upper() for text in ["once", *TEXTS]
        }
    assert "a worker died holding" in caplog.text


def test_results_depend_on_neither_workers_cache_nor_hash_seed(workdir, example):
    (workdir / "unguarded.py").write_text(UNGUARDED)
    printed = subprocess.check_output(
        [sys.executable, "unguarded.py"], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert printed.strip() == casmi_spec.evaluate(None, example).model_dump_json()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@posix_only
def test_ctrl_c_keeps_what_was_computed(tmp_path, empty_cache):
    process = subprocess.Popen(
        [sys.executable, "-c", SLOW_KEYS], cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True
    )
    wait_until(lambda: casmi_spec.cache_info().entries)
    os.killpg(process.pid, signal.SIGINT)
    assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert 0 < sum(casmi_spec.cache_info().entries.values()) < 3000
    assert not (tmp_path / "out.csv").exists()


@posix_only
def test_a_bar_is_drawn_on_a_terminal_only():
    import pty

    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-c", SLOW_WORK], stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True
    )
    assert b"slow work" in os.read(ours, 2**16)
    assert subprocess.run([sys.executable, "-c", SLOW_WORK], capture_output=True, check=True).stderr == b""


WAITING = """
import sys, casmi_spec
from casmi_spec.compute.task import Task
from casmi_spec.compute.values import compute
with casmi_spec.settings(jobs=2, cache=False):
    compute(Task("test", "tests.compute.tasks:waits", 1.0, (sys.argv[1],)), "ab")
"""


@posix_only
def test_no_worker_outlives_a_terminated_run(tmp_path):
    process = subprocess.Popen([sys.executable, "-c", WAITING, tmp_path], cwd=ROOT, stdout=subprocess.PIPE)
    wait_until(lambda: any(tmp_path.iterdir()))
    process.terminate()
    # The pipe closes when the last process that inherited it has gone.
    assert process.communicate(timeout=15)[0] == b""


def test_workers_that_cannot_start_leave_the_work_to_this_process(monkeypatch, caplog):
    def no_room(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(LocalWorkers, "executor", no_room)
    with casmi_spec.settings(jobs=2, cache=False):
        used = compute(Task("test", "tests.compute.tasks:process_id", 1.0), TEXTS)
    assert set(used.values()) == {str(os.getpid())}
    assert "No space left" in caplog.text


@pytest.mark.parametrize(
    ("lost", "message"), [("worker", "has no worker left"), ("scheduler", "no longer answers")]
)
def test_a_cluster_that_is_lost_ends_the_run_with_a_message(tmp_path, monkeypatch, lost, message):
    pytest.importorskip("distributed")
    scheduler = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", "0", "--no-dashboard"]
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", "--no-nanny", "--no-dashboard"]
    where, busy = tmp_path / "scheduler.json", tmp_path / "busy"
    options = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", where]
    started = {
        name: subprocess.Popen([*command, *options], cwd=ROOT, stderr=subprocess.DEVNULL)
        for name, command in (("scheduler", scheduler), ("worker", worker))
    }
    busy.mkdir()
    threading.Thread(target=lambda: wait_until(lambda: any(busy.iterdir())) or started[lost].kill()).start()
    try:
        wait_until(lambda: where.exists() and where.read_text().endswith("}"))
        with (
            pytest.raises(InputError, match=message),
            cluster.cluster_workers(json.loads(where.read_text())["address"]) as workers,
        ):
            monkeypatch.setattr(cluster, "_WAIT_SECONDS", 2)
            compute(Task("test", "tests.compute.tasks:waits", 1.0, (str(busy),)), "ab", workers)
    finally:
        for process in started.values():
            process.kill()
            process.wait()
