from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Command
from casmi_spec.core import defaults


def _standing(text: str) -> tuple[str, float]:
    name, _, score = text.rpartition("=")
    return name, float(score)


@click.command("compare", cls=Command)
@click.option(
    "--policy",
    "policies",
    multiple=True,
    type=options.INPUT,
    help="A policy to compare, as a file or a shipped name. Repeat it for each.",
)
@click.option(
    "--submission",
    "submissions",
    multiple=True,
    type=options.INPUT,
    help="A submission to compare. Repeat it for each.",
)
@click.option(
    "--channels",
    is_flag=True,
    help="Add each engine alone. Figures are then means over all orders of tied candidates.",
)
@click.option("--by", help="Also compare within groups: a column, or mass, rings or np_likeness.")
@click.option("--bake-off", is_flag=True, help="Add every ranking method, on the same folds.")
@options.data
@click.option(
    "--fail-on-regression", is_flag=True, help="Exit with 1 if a later entry is significantly worse."
)
@click.option(
    "--registration",
    type=options.INPUT,
    help="Pick the winner as this file from `policy register` says, and exit with 1 on any departure from it.",
)
@click.option(
    "--leaderboard",
    multiple=True,
    type=_standing,
    metavar="NAME=SCORE",
    help="An entry's score on the contest's leaderboard. Repeat it for each.",
)
@click.option(
    "--leaderboard-size",
    type=click.IntRange(1),
    default=defaults.LEADERBOARD_MOLECULES,
    show_default=True,
    help="How many molecules the leaderboard scores.",
)
@click.option(
    "--tried",
    type=click.IntRange(1, 10**9),
    help="How many entries you sent to the leaderboard.  [default: those given]",
)
@click.option(
    "--permutations",
    type=click.IntRange(100, 10**6),
    default=defaults.PERMUTATIONS,
    show_default=True,
    help="The number of random draws behind each p-value.",
)
@options.folds
@options.seed
@click.option("--metric", help="The metric profile, by its name or as a YAML file.  [default: the policies']")
@click.pass_context
def command(
    ctx: click.Context, /, policies: tuple[str], submissions: tuple[str], leaderboard: Any, **arguments: Any
) -> object:
    """Tell a real gain from noise, between engines, policies or submissions.

    Each difference is the later entry minus the earlier, in the order given.

    \b
    Example:
      casmi-spec compare --channels --candidates candidates.csv --truth truth.csv --by mass
      casmi-spec compare --policy v1 --policy v3 --candidates candidates.csv --truth truth.csv
    """
    given: dict[str, list[Any]] = {
        "--policy": [*policies],
        "--submission": [*map(casmi_spec.Submitted, submissions)],
    }
    # click keeps no order between different options.
    names = (argument.partition("=")[0] for argument in ctx.meta["arguments"])
    entries = [given[name].pop(0) for name in names if given.get(name)]
    return casmi_spec.compare(entries, leaderboard=dict(leaderboard), **options.data_arguments(arguments))
