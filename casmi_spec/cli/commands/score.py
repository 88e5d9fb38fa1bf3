from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("score", cls=Command)
@click.argument("submission", type=options.INPUT)
@options.required_truth
@options.ranks
@click.option("--de-novo", is_flag=True, help="Also give top-k accuracy and Tanimoto (massspecgym).")
@click.option(
    "--with-mces",
    "mces",
    is_flag=True,
    help="As --de-novo, with top-k MCES too (slow; needs the mces extra).",
)
@click.option(
    "--mces-at-1", is_flag=True, help="Also give the MCES distance of the first guess (massspecgym)."
)
@click.option("--confidence", default=0.95, show_default=True, help="The level of the intervals.")
@click.option(
    "--resample",
    type=click.Choice(["structures", "rows"]),
    default="structures",
    show_default=True,
    help="What an interval counts as one draw: a true structure, or a row of the truth.",
)
@options.seed
@options.metric
def command(**arguments: Any) -> object:
    """Score a submission exactly as the contest does.

    The score is the mean reciprocal rank (MRR). A right first guess counts 1, a right second guess 1/2, and so on.

    \b
    Example:
      casmi-spec score submission.csv --truth truth.csv
      casmi-spec score submission.csv --truth truth.csv --metric massspecgym --de-novo
    """
    return casmi_spec.score(**arguments)
