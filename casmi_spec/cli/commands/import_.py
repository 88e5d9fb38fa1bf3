from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command
from casmi_spec.importers.format import MASS_TOLERANCE
from casmi_spec.importers.formats import FORMATS


@click.command("import", cls=Command, epilog=f"FORMAT is one of {', '.join(FORMATS)}, or a plug-in's.")
@click.argument("format", metavar="FORMAT")
@click.argument("path", nargs=-1, required=True, type=options.INPUT)
@options.output("the candidates")
@click.option("--channel", help="The channel's name.  [default: the output's name]")
@click.option(
    "--id-pattern",
    nargs=2,
    metavar="FROM TO",
    help="Map the engine's names to your ids, as 'query_{}' 'challenge_{}' does. * drops a part.",
)
@click.option("--molecules", type=options.INPUT, help="Keep only these molecules, each in its own ion mode.")
@click.option("--id-column", help="The column of ids.  [default: the format's, or else the file's name]")
@click.option("--smiles-column", help="The column of SMILES or InChI.")
@click.option(
    "--score-column",
    multiple=True,
    help="The column of scores. Repeat it for a table that has a column for each engine.",
)
@click.option("--rank-column", help="A column of ranks, for a table that has no scores.")
@click.option("--channel-column", help="The column that says which engine each row comes from.")
@click.option(
    "--role",
    type=click.Choice(["library", "database", "expansion"], case_sensitive=False),
    help="Whether the engine searches measured spectra, known structures or generated ones.",
)
@click.option(
    "--lower-is-better/--higher-is-better",
    default=None,
    help="Which way the score runs.  [default: the format's]",
)
@click.option(
    "--score-scale", type=float, help="The highest score of a similarity that starts at 0, such as 100."
)
@click.option(
    "--mass-tolerance",
    type=float,
    default=MASS_TOLERANCE,
    show_default=True,
    help="Skip a library hit as an analogue if its m/z is further than this from the query's.",
)
@click.option("--merge", is_flag=True, help="Accept several spectra for one molecule.")
def command(**arguments: Any) -> object:
    """Turn an engine's own files into a candidates table.

    PATH is a file, a folder, a zip archive or a glob. The format `table` reads any other table by the names
    of its columns.

    \b
    Example:
      casmi-spec import table candidates.csv --id-pattern 'm_{}' 'sample_{}' -o renamed.parquet
    """
    return casmi_spec.import_candidates(**arguments)
