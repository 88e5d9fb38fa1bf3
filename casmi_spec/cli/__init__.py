"""The command line: one thin file for each command, in `commands/`, each defining `command`."""

import atexit
import errno
import gc
import io
import logging
import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from casmi_spec.core.errors import CasmiSpecError, log, printable, suggestion
from casmi_spec.core.version import __version__

_UNUSABLE = 2
_CRASHED = 3
_INTERRUPTED = 130
_READER_GONE = 141
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def _say(message: str) -> None:
    with suppress(OSError):
        # Looked up each time: a progress bar replaces it while it is drawn.
        print(printable(message), file=sys.stderr, flush=True)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = "note" if record.levelno == logging.INFO else record.levelname.lower()
        _say(f"{kind}: {record.getMessage()}")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules([str(Path(__file__).with_name("commands"))])
        return sorted(module.name.rstrip("_") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (names := self.list_commands(ctx)):
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"there is no command {cmd_name!r}; {suggestion(cmd_name, names)}")
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"casmi_spec.cli.commands.{module}").command
        # Given a summary, click wraps it in the list of commands instead of cutting it short.
        command.short_help = command.get_short_help_str(limit=200)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        handler, level = _StandardError(), log.level
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except CasmiSpecError as error:
            _say(f"error: {error}")
            ctx.exit(_UNUSABLE)
        except BrokenPipeError:
            # click would exit with 1, which here means that the thing checked fails.
            ctx.exit(_READER_GONE)
        except KeyboardInterrupt:
            _say("interrupted; what was computed is kept for the next run")
            ctx.exit(_INTERRUPTED)
        finally:
            log.removeHandler(handler)
            log.setLevel(level)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="casmi-spec")
def cli() -> None:
    """Identify molecules from MS/MS spectra: combine, compare and score the candidates that engines propose.

    A laboratory starts with `annotate`, a method developer with `compare --channels`, and a contest team with
    `audit` and `score`.

    The exit status is 0 if all is well, 1 if the thing that was checked fails, and 2 for a wrong call, an
    unusable input or an output that cannot be written.

    \b
    Example:
      casmi-spec example demo
      casmi-spec annotate demo/candidates.csv -o annotations.xlsx
    """


def main() -> None:
    """The program. A warm run is mostly start-up and shut-down, so the process is set up to keep both short."""
    # No command gains from BLAS threads or from pydantic's search for plugins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imports make many objects and no garbage, and at exit nothing needs collecting.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows console cannot show every id.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # A glob is expanded where one is taken. On Windows, click would also expand SMILES and patterns.
        cli(prog_name="casmi-spec", windows_expand_args=False)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "free some space, or write elsewhere" if error.errno in _NO_ROOM else "mend that"
        _say(
            f"error: {place}reading or writing failed ({error.strerror or error}); {remedy}, and run it again"
        )
        sys.exit(_UNUSABLE)
    except MemoryError:
        _say("error: the memory ran out; use fewer --jobs or a smaller input")
        sys.exit(_UNUSABLE)
    except Exception:
        # Python's own status for a crash is 1, which a caller would read as "the thing checked fails".
        sys.excepthook(*sys.exc_info())
        sys.exit(_CRASHED)
    finally:
        _drop_what_cannot_be_written()


def _drop_what_cannot_be_written() -> None:
    """Python flushes both streams at exit, and would replace the exit status with 120 if that failed."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
