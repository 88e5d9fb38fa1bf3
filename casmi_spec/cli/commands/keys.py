from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("keys", cls=Command)
@click.argument("source", metavar="IN", type=options.INPUT)
@options.output("the rows with their keys")
@click.option("--column", help="The column of structures.  [default: smiles]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.metric
def command(source: str, **arguments: Any) -> object:
    """Add the metric's key to every row of a table.

    A run that was killed resumes when it is started again. A Parquet or Feather output gets a stamp, and
    other commands trust its keys for as long as its structures are not edited.

    \b
    Example:
      casmi-spec keys truth.csv -o keyed.parquet
    """
    return casmi_spec.keys(source, **arguments)
