from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("explain", cls=Command)
@click.argument("molecule_id")
@options.policy
@options.model
@options.data
@options.folds
@options.seed
@options.other_channels
def command(**arguments: Any) -> object:
    """Show why one molecule got its list, and where its answer is.

    \b
    Example:
      casmi-spec explain m_007 --candidates candidates.csv --truth truth.csv
    """
    return casmi_spec.explain(**options.data_arguments(arguments))
