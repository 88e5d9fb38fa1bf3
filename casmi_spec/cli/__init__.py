"""The command line: one thin file a command, in `commands/`, each defining `command`."""

import atexit
import gc
import io
import logging
import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from casmi_spec.core.errors import CasmiSpecError, log, printable, suggestion
from casmi_spec.core.version import __version__

_CRASHED = 3
_INTERRUPTED = 130
_ALLOCATIONS_A_COLLECTION = 200_000


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar replaces it while it is drawn.
        print(f"{record.levelname.lower()}: {printable(record.getMessage())}", file=sys.stderr, flush=True)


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
        return command

    def invoke(self, ctx: click.Context) -> Any:
        handler = _StandardError()
        log.addHandler(handler)
        try:
            return super().invoke(ctx)
        except CasmiSpecError as error:
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("interrupted; what was computed is kept for the next run", err=True)
            ctx.exit(_INTERRUPTED)
        finally:
            log.removeHandler(handler)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="casmi-spec")
def cli() -> None:
    """Score, audit and fuse ranked structure guesses for MS/MS spectra.

    Exit status: 0 fine; 1 the thing checked fails; 2 a wrong call or an unusable input.

    \b
    Example:
      casmi-spec evaluate --policy v3
    """


def main() -> None:
    """The program. A warm run is mostly start-up and shut-down, so the process is set up to keep both short."""
    # No command gains from BLAS threads or from pydantic's search for plugins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imports make many objects and no garbage, and at exit nothing needs collecting.
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows console cannot show every id.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="casmi-spec")
    except Exception:
        # Python's own status for a crash is 1, which a caller would read as "the thing checked fails".
        sys.excepthook(*sys.exc_info())
        sys.exit(_CRASHED)
