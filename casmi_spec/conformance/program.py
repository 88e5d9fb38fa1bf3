"""Running the user's program: with no shell, for a bounded time, and with bounded output."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from casmi_spec.core.errors import InputError

CommandLine = str | Sequence[str]

_OUTPUT_MEBIBYTES = 8
_POLL_SECONDS = 0.01


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def complaint(self) -> str:
        return ": ".join([f"exit status {self.status}", *self.stderr.strip().splitlines()[-1:]])


class ProgramError(Exception):
    """The program started, but what it did cannot be judged."""


def words_of(command: CommandLine) -> list[str]:
    """Split at spaces outside quotes. A backslash is an ordinary character, so Windows paths survive."""
    if isinstance(command, str):
        lexer = shlex.shlex(command, posix=True)
        lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
        try:
            command = list(lexer)
        except ValueError:
            raise InputError(f"the command {command!r} has a quote that is never closed; close it") from None
    if not command:
        raise InputError("the command is empty; give a program and its arguments")
    return [os.fspath(word) for word in command]


def run_program(words: Sequence[str], stdin: str, timeout: float, stop: threading.Event) -> Finished | None:
    """None if `stop` was set before it ended."""
    if stop.is_set():
        return None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Files, not pipes: a pipe that the program's own children hold open would outlast the time-out.
        given, out, err = (Path(folder, name) for name in ("in", "out", "err"))
        given.write_bytes(stdin.encode())
        process = _started(words, given, out, err)
        deadline = time.monotonic() + timeout
        try:
            while True:
                status = process.poll()
                if out.stat().st_size + err.stat().st_size > _OUTPUT_MEBIBYTES * 2**20:
                    raise ProgramError(f"it printed more than {_OUTPUT_MEBIBYTES} MiB; print only the answer")
                if status is not None:
                    return Finished(status, *(path.read_text("utf-8-sig", "replace") for path in (out, err)))
                if time.monotonic() > deadline:
                    raise ProgramError(
                        f"it did not finish in {timeout:g} s; if it is just slow, raise --timeout"
                    )
                if stop.wait(_POLL_SECONDS):
                    return None
        finally:
            _end(process)


def _started(words: Sequence[str], given: Path, out: Path, err: Path) -> "subprocess.Popen[bytes]":
    with given.open("rb") as stdin, out.open("wb") as stdout, err.open("wb") as stderr:
        try:
            return subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)
        except OSError as error:
            raise InputError(
                f"{words[0]!r} cannot be run ({error.strerror}); name a program, as in 'python script.py'. "
                "No shell is used, so put pipes and variables in a script"
            ) from None


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        if sys.platform != "win32":
            # Its own children are in the session that it was given.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
