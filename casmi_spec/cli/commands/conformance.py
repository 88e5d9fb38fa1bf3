from typing import Any

import click

import casmi_spec
from casmi_spec.cli.runner import Command
from casmi_spec.core.defaults import CONFORMANCE_SECONDS


@click.command("conformance", cls=Command)
@click.option(
    "--key-command",
    metavar="CMD",
    help="A program that reads one SMILES on each line, and prints its key or an empty line.",
)
@click.option(
    "--score-command",
    metavar="CMD",
    help="A program that prints the MRR, or fails. It is given the paths of a submission and a truth, either "
    "last or in place of {submission} and {truth}.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=CONFORMANCE_SECONDS,
    show_default=True,
    help="The seconds that each run of CMD may take.",
)
def command(**arguments: Any) -> object:
    """Check a key or a scorer in any language, and name its likely mistake.

    CMD is run without a shell. A score command is started once for each case, one at a time unless --jobs
    says otherwise.

    \b
    Example:
      casmi-spec conformance --key-command "python -m casmi_spec.conformance.print_keys"
    """
    return casmi_spec.check_conformance(**arguments)
