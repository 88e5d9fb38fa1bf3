from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("evaluate", cls=Command)
@options.policy
@options.model
@options.data
@click.option("--by", metavar="COLUMN", help="Break the result down by a column.  [default: class]")
@click.option("--submission", type=options.OUTPUT, help="Write the lists that were scored.")
@options.list_outputs
@options.ranks
@click.option(
    "--mces-at-1", is_flag=True, help="Under massspecgym, also measure the MCES distance of first guesses."
)
@options.folds
@options.seed
@options.other_channels
def command(**arguments: Any) -> object:
    """Say how good a policy's lists are, and where the score goes.

    Each molecule is scored by a fit that never saw its structure. With no data, it runs on a bundled,
    simulated example.

    \b
    Example:
      casmi-spec evaluate --policy v3 --candidates candidates.csv --truth truth.csv
    """
    return casmi_spec.evaluate(**options.data_arguments(arguments))
