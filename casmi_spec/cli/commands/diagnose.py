from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command
from casmi_spec.core.defaults import NULL_DRAWS


@click.command("diagnose", cls=Command)
@options.policy
@options.data
@click.option(
    "--tried",
    type=click.IntRange(1, 10**9),
    default=1,
    show_default=True,
    help="How many ideas you have tried on this holdout.",
)
@click.option(
    "--draws",
    type=click.IntRange(NULL_DRAWS, 10**6),
    default=NULL_DRAWS,
    show_default=True,
    help="How many times the pools are put in random order.",
)
@options.folds
@options.seed
def command(**arguments: Any) -> object:
    """Ask whether the channels and the holdout can be trusted.

    \b
    Example:
      casmi-spec diagnose --candidates candidates.csv --truth truth.csv --molecules molecules.csv --tried 20
    """
    return casmi_spec.diagnose(**options.data_arguments(arguments))
