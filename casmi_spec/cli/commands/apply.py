from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command
from casmi_spec.core.defaults import POLICY


@click.command("apply", cls=Command)
@click.option("--model", type=options.INPUT, help="A model that `fit` wrote.")
@click.option(
    "--policy",
    type=options.INPUT,
    help=f"Instead of a model, a policy that can rank with no fit.  [default: {POLICY}]",
)
@options.candidates
@options.molecules
@options.priors
@options.output("the submission")
@options.list_outputs
@options.other_channels
def command(**arguments: Any) -> object:
    """Rank the candidates of unknown molecules, and write a submission.

    Give --molecules (a sample submission will do) to get a row for molecules that have no candidate.

    \b
    Example:
      casmi-spec apply --candidates candidates.csv -o ranked.csv
      casmi-spec fit --candidates candidates.csv --truth truth.csv -o model.json
      casmi-spec apply --model model.json --candidates candidates.csv --molecules molecules.csv -o guesses.csv
    """
    if not arguments["candidates"]:
        raise click.UsageError("give the candidates to rank (--candidates)")
    return casmi_spec.apply(**options.data_arguments(arguments))
