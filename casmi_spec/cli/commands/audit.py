from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("audit", cls=Command)
@click.argument("submission", type=options.INPUT)
@click.option("--ids", type=options.INPUT, help="A table of the ids expected, such as a sample submission.")
@click.option("--fix", type=options.OUTPUT, help="Write a repaired copy.")
@click.option("--deep", is_flag=True, help="Also find guesses whose key depends on their spelling (slow).")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@options.molecules
@options.ppm
@options.floor_mda
@options.metric
def command(**arguments: Any) -> object:
    """Find what would get a submission rejected, or wastes score.

    With --molecules, it also finds guesses of the wrong mass. The findings and the exit status are those of
    SUBMISSION, not of the repaired copy.

    \b
    Example:
      casmi-spec audit submission.csv --ids truth.csv --fix fixed.csv
    """
    return casmi_spec.audit(**arguments)
