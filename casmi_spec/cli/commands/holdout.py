from typing import Any

import click

from casmi_spec import holdout
from casmi_spec.cli import options
from casmi_spec.cli.runner import Group
from casmi_spec.core.defaults import SOLVER_SECONDS

_DISTANCE = click.FloatRange(0, min_open=True)
_shared = options.together(
    click.option(
        "--skip-unreadable", is_flag=True, help="Leave out unreadable structures instead of stopping."
    ),
    click.option(
        "--solver-seconds",
        type=_DISTANCE,
        default=SOLVER_SECONDS,
        show_default=True,
        help="An MCES pair that takes longer counts as near.",
    ),
    options.metric,
)
_tables = options.together(
    click.option(
        "--holdout", type=options.INPUT, required=True, help="A table of the held-out molecules, with smiles."
    ),
    click.option(
        "--train", type=options.INPUT, required=True, help="The training table or spectral library."
    ),
)


@click.group("holdout", cls=Group)
def command() -> None:
    """Make a holdout, mask it for each novelty class, and check it for leaks.

    \b
    Example:
      casmi-spec holdout split truth.csv -o folds.csv --holdout holdout.csv --train train.csv
      casmi-spec holdout leaks --holdout holdout.csv --train train.csv
    """


@command.command("split")
@click.argument("source", metavar="TABLE", type=options.INPUT)
@options.output("the rows with their fold")
@click.option(
    "--disjoint-by",
    "by",
    type=click.Choice(["key", "scaffold", "mces"]),
    default="key",
    show_default=True,
    help="What folds must not share.",
)
@click.option(
    "--mces", type=_DISTANCE, metavar="D", help="With --disjoint-by mces, the least distance.  [default: 10]"
)
@options.folds
@click.option(
    "--stratify", cls=options.Several, metavar="COLUMN...", help="Balance the folds on these columns."
)
@click.option("--fold", type=click.IntRange(1), default=1, show_default=True, help="The fold to hold out.")
@click.option("--profile", type=options.INPUT, help="A holdout profile to resemble: a path, or casmi26.")
@click.option("--holdout", type=options.OUTPUT, help="Also write the queries, which are rows of that fold.")
@click.option("--train", type=options.OUTPUT, help="Also write the rows of the other folds.")
@click.option(
    "--all-queries", is_flag=True, help="Keep none of a held-out molecule's spectra back for class 1."
)
@options.seed
@_shared
def split(source: str, **arguments: Any) -> object:
    """Divide a table's rows into folds that share no key, scaffold or near neighbour.

    \b
    Example:
      casmi-spec holdout split truth.csv -o folds.csv --disjoint-by scaffold --holdout holdout.csv --train train.csv
    """
    return holdout.split(source, **arguments)


@command.command("masks")
@_tables
@options.files("--pool", "The tables of structures that your engines search.")
@click.option(
    "-o", "--output", type=click.Path(), required=True, metavar="FOLDER", help="Where to write the tables."
)
@click.option(
    "--mces", type=_DISTANCE, metavar="D", help="Classes 2 and 3 also hide all that is less than D away."
)
@click.option(
    "--external-queries", is_flag=True, help="The query spectra are not rows of the training table."
)
@_shared
def masks(**arguments: Any) -> object:
    """Write what an engine may see when the holdout stands for class 1, 2 and 3.

    Class 1 hides the query spectra, class 2 all spectra of their molecules, and class 3 also their structures.
    Give the whole library as --train, queries included. Run your engines once for each class,
    and give the results to `evaluate --masks`.

    \b
    Example:
      casmi-spec holdout split truth.csv -o folds.csv --holdout holdout.csv
      casmi-spec holdout masks --holdout holdout.csv --train folds.csv --pool candidates.csv -o masked
    """
    return holdout.masks(**arguments)


@command.command("leaks")
@_tables
@click.option("--mces", type=_DISTANCE, metavar="D", help="A structure less than D away is a leak too.")
@_shared
def leaks(**arguments: Any) -> object:
    """Find holdout molecules that the training table holds, or nearly; exit 1 if there are any.

    \b
    Example:
      casmi-spec holdout split truth.csv -o folds.csv --holdout holdout.csv --train train.csv
      casmi-spec holdout leaks --holdout holdout.csv --train train.csv
    """
    return holdout.leaks(**arguments)
