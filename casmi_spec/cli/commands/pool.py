from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Group
from casmi_spec.core.defaults import SWEEP_PPM

structures = options.files(
    "--structures", "Tables with a smiles column, or indexes of them, as files or globs.", required=True
)
molecules = click.option(
    "--molecules",
    type=options.INPUT,
    required=True,
    help="A table with molecule_id, precursor_mz and adduct.",
)
ids = click.option(
    "--ids",
    type=options.INPUT,
    help="Take only the molecules in this table, such as the one that --flagged writes.",
)
mask = click.option(
    "--mask", type=options.INPUT, help="Hide the structures of this table, in any form or salt."
)


@click.group("pool", cls=Group)
def command() -> None:
    """Build candidate pools from tables of structures, choose their window, and add analogues.

    \b
    Example:
      casmi-spec pool build --structures candidates.csv --molecules molecules.csv -o pool.csv
    """


@command.command("index")
@structures
@options.output("the index, as .parquet")
@options.metric
def index(**arguments: Any) -> object:
    """Weigh, deduplicate and sort tables of structures once, for quick queries.

    Give the index wherever --structures is taken. It is refused once one of its tables has changed.

    \b
    Example:
      casmi-spec pool index --structures candidates.csv -o index.parquet
    """
    return casmi_spec.pool.index(**arguments)


@command.command("build")
@structures
@molecules
@options.output("the candidates")
@ids
@mask
@options.ppm
@options.floor_mda
@click.option("--channel", default="pool", show_default=True, help="The channel's name in the output.")
@options.metric
def build(**arguments: Any) -> object:
    """List each molecule's structures within a mass window.

    Each structure has one row, with the sources that hold it. Every score is 0.

    \b
    Example:
      casmi-spec pool build --structures candidates.csv --molecules molecules.csv -o pool.csv
    """
    return casmi_spec.pool.build(**arguments)


@command.command("sweep")
@structures
@options.required_truth
@options.molecules
@options.candidates
@click.option("--channel", help="The channel whose scores rank the pools, if there are several.")
@mask
@click.option(
    "--ppm",
    type=options.NUMBERS,
    metavar="P1,P2,...",
    default=",".join(f"{ppm:g}" for ppm in SWEEP_PPM),
    show_default=True,
    help="The mass windows to try, in ppm.",
)
@click.option(
    "--union",
    "unions",
    multiple=True,
    metavar="A+B",
    help="A union of sources; may be repeated.  [default: each alone, then the first two, three, ...]",
)
@options.floor_mda
@options.metric
def sweep(candidates: tuple[str, ...], **arguments: Any) -> object:
    """Show how often pools hold the answer, and how large they are, by window and source.

    It marks the knee: the window past which pools grow faster than answers are gained. --html plots it.

    \b
    Example:
      casmi-spec pool sweep --structures candidates.csv --truth truth.csv --molecules molecules.csv
    """
    return casmi_spec.pool.sweep(candidates=candidates or None, **arguments)


@command.command("expand")
@structures
@molecules
@options.output("the analogues")
@ids
@options.truth
@mask
@click.option("--operators", type=options.INPUT, help="An operators file.  [default: the fifteen shipped]")
@click.option(
    "--only", cls=options.Several, metavar="NAME...", help="Only these operators or sets, such as `core`."
)
@options.ppm
@options.floor_mda
@options.seed
@options.metric
def expand(**arguments: Any) -> object:
    """Make the one-step analogues of known structures that fall in each molecule's window.

    The output is a channel called `analog`, with the parent and the operator of each analogue. To measure how
    many novel compounds it would reach, give the answers as both --truth and --mask.

    \b
    Example:
      casmi-spec pool expand --structures truth.csv --molecules molecules.csv --only core -o analog.csv
    """
    return casmi_spec.pool.expand(**arguments)
