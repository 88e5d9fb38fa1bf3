from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command
from casmi_spec.core import defaults


@click.command("baseline", cls=Command)
@click.option(
    "--spectra", type=options.INPUT, required=True, help="The queries: MGF, MSP or the contest's table."
)
@click.option(
    "--library", type=options.INPUT, help="Reference spectra with their structures, in the same formats."
)
@options.files(
    "--structures", "Tables with a smiles column, or indexes of them, to take candidates from by mass."
)
@options.files("--candidates", "Instead of --structures, another engine's lists to score.")
@click.option("--expand", is_flag=True, help="Also score one-step analogues of the structures.")
@click.option(
    "--ids",
    type=options.INPUT,
    help="Expand only the molecules in this table, such as the one that --flagged writes.",
)
@click.option(
    "--three-classes",
    type=options.INPUT,
    metavar="TRUTH",
    help="Run under the mask of each novelty class, for `evaluate --masks`.",
)
@click.option(
    "--external-queries", is_flag=True, help="With --three-classes: the queries need not be in the library."
)
@click.option(
    "--mces",
    type=click.FloatRange(0, min_open=True),
    help="With --three-classes: also hide structures closer than this to an answer.",
)
@click.option(
    "--adduct",
    help="The adduct of queries that name none.  [default: each common adduct of their ion mode is tried]",
)
# It may be a folder, so the function guards it.
@click.option(
    "-o",
    "--output",
    type=click.Path(),
    required=True,
    help="Where to write the candidates; with --three-classes, a folder.",
)
@options.ppm
@options.floor_mda
@click.option(
    "--budget",
    type=click.IntRange(1),
    default=defaults.FRAGMENT_BUDGET,
    show_default=True,
    help="The most pieces that the fragmenter makes for one molecule.",
)
@options.metric
def command(structures: tuple[str, ...], candidates: tuple[str, ...], **arguments: Any) -> object:
    """Score candidates for MS/MS spectra with plain baseline channels.

    They are a library search, a search for similar library structures, and a fragmenter. They give you something
    to fuse or to beat, and are no rivals to an engine such as SIRIUS. They need the extra `spectra`.

    \b
    Example:
      casmi-spec baseline --spectra spectra.mgf --library library.msp --structures structures.csv -o found.csv
    """
    return casmi_spec.baseline(structures=structures or None, candidates=candidates or None, **arguments)
