from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command


@click.command("annotate", cls=Command)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.INPUT)
@options.output("the annotations, as .xlsx, .csv, .tsv or .parquet")
@options.policy
@options.model
@click.option(
    "--truth",
    type=options.INPUT,
    help="A table of the known answers for some features, with molecule_id and smiles.",
)
@click.option(
    "--max-error",
    type=float,
    metavar="Q",
    help="Accept top hits so that on average at most this share is wrong, such as 0.1. It needs --truth.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="How many candidates to list for each feature.",
)
@click.option("--cytoscape", type=options.OUTPUT, help="Also write one row for each feature, for Cytoscape.")
@options.molecules
@options.priors
@options.other_channels
@options.folds
@options.seed
def command(inputs: tuple[str, ...], **arguments: Any) -> object:
    """Turn several engines' results into one table of annotations.

    An INPUT is an engine's file or folder, or a candidates table. Its format is recognised by its columns;
    write FORMAT:PATH, such as gnps:hits.tsv, to name it. With --html, the page lets you sort, filter and open
    the features, with their structures drawn.

    \b
    Example:
      casmi-spec annotate candidates.csv -o annotations.xlsx
      casmi-spec annotate candidates.csv --truth standards.csv --max-error 0.2 -o annotations.csv
    """
    return casmi_spec.annotate(list(inputs), **arguments)
