"""Timing whole processes, and recording each time beside a baseline from the same run."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timed:
    seconds: float
    result: Any
    """The JSON that a process printed, or what a function returned."""
    peak_mb: float | None = None


@dataclass
class Bench:
    data: Path
    scratch: Path

    def cold(self, run, repeat=3):
        """The median of `run(cache=...)`, with an empty cache each time."""
        return _median([run(cache=self.empty_cache()) for _ in range(repeat)])

    def empty_cache(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def cli(self, *arguments, cache, repeat=1):
        """`casmi-spec ARGUMENTS --json` in a new process; the median of `repeat` runs."""
        return self.process([sys.executable, "-m", "casmi_spec", *arguments, "--json"], cache, repeat)

    def api(self, expression, *, cache, repeat=1):
        """A call such as `casmi_spec.score(...)` in a new process, imports included."""
        code = f"import casmi_spec; print({expression}.model_dump_json())"
        return self.process([sys.executable, "-c", code], cache, repeat)

    def baseline(self, name, *paths):
        """A function of baselines.py in a new process."""
        return self.process(
            [sys.executable, Path(__file__).with_name("baselines.py"), name, *paths], self.scratch
        )

    def process(self, command, cache, repeat=1):
        environment = {**os.environ, "CASMI_SPEC_CACHE": str(cache)}
        # Installed packages have their bytecode; a checkout should be allowed to write its own.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return _median([_run_once([str(part) for part in command], environment) for _ in range(repeat)])

    def call(self, function, *, cache=None, repeat=1):
        """A function in this process."""
        os.environ["CASMI_SPEC_CACHE"] = str(cache or self.empty_cache())
        seconds = []
        for _ in range(repeat):
            # Results that pile up would make every run pay for fresh memory.
            result = None
            started = time.perf_counter()
            result = function()
            seconds.append(time.perf_counter() - started)
        return Timed(sorted(seconds)[repeat // 2], result)

    def record(self, work, timed, *, baseline=None, against=""):
        """`baseline` is the Timed that `against` describes."""
        row = (
            work,
            f"{timed.seconds:.3g} s" + (f", {timed.peak_mb:,.0f} MB" if timed.peak_mb else ""),
            f"{against}: {baseline.seconds:.3g} s" if baseline else "",
            f"{baseline.seconds / timed.seconds:.3g}x" if baseline else "",
        )
        print(f"| {' | '.join(row)} |", flush=True)


def _median(runs):
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


# A child starts out with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def _run_once(command, environment):
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command], env=environment, capture_output=True, text=True
    )
    if done.returncode > 1 or "Traceback" in done.stderr:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stderr.splitlines()[-1].split())
    result = json.loads(done.stdout) if done.stdout.startswith("{") else done.stdout
    return Timed(seconds, result, peak / 2 ** (20 if sys.platform == "darwin" else 10))
