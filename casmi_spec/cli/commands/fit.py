from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("fit", cls=Command)
@options.policy
@options.data
@options.output("the model, as JSON")
def command(**arguments: Any) -> object:
    """Fit a policy on molecules with known answers.

    \b
    Example:
      casmi-spec fit --candidates candidates.csv --truth truth.csv -o model.json
    """
    return casmi_spec.fit(**options.data_arguments(arguments))
