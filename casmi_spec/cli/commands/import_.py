from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command
from casmi_spec.importers.formats import FORMATS


@click.command("import", cls=Command, epilog=f"FORMAT is one of {', '.join(FORMATS)}.")
@click.argument("format", metavar="FORMAT", type=click.Choice(list(FORMATS), case_sensitive=False))
@click.argument("path", nargs=-1, required=True, type=options.INPUT)
@options.output("the candidates")
@click.option("--channel", help="The channel's name.  [default: the output's name]")
@click.option(
    "--id-pattern",
    nargs=2,
    metavar="FROM TO",
    help="Map the engine's names to your ids, as 'query_{}' 'challenge_{}' does. * drops a part.",
)
@click.option(
    "--molecules", type=options.INPUT, help="Keep these molecules alone, each in its own ion_mode or adduct."
)
@click.option("--id-column", help="The column of ids.  [default: the format's, else the file's name]")
@click.option("--smiles-column", help="The column of SMILES or InChI.")
@click.option("--score-column", help="The column of scores.")
@click.option("--rank-column", help="Instead of scores, a column of ranks.")
@click.option("--merge", is_flag=True, help="Accept several files for one molecule, as its spectra.")
def command(**arguments: Any) -> object:
    """Turn an engine's own files into a candidates table.

    PATH is a file, a folder or a glob. The format `table` reads any other table, by its columns' names.

    \b
    Example:
      casmi-spec import table candidates.csv --id-pattern 'm_{}' 'sample_{}' -o renamed.parquet
    """
    return casmi_spec.import_candidates(**arguments)
