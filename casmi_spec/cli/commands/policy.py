from typing import Any

import click

import casmi_spec
from casmi_spec.cli import options
from casmi_spec.cli.runner import Group
from casmi_spec.core.errors import InputError


@click.group("policy", cls=Group)
def command() -> None:
    """Show, check, compare, tune and register policies, and work out what a slot is worth.

    \b
    Example:
      casmi-spec policy check v3
    """


@command.command("show", cls=click.Command)
@click.argument("policy", type=options.INPUT)
def show(policy: str) -> None:
    """Print a policy with every field spelled out, as a start for your own.

    \b
    Example:
      casmi-spec policy show v3 > mine.yaml
    """
    click.echo(casmi_spec.load_policy(policy).to_yaml().encode(), nl=False)


@command.command("check")
@click.argument("policy", type=options.INPUT)
@click.option("--strict", is_flag=True, help="Fail on any finding, not only on an invalid policy.")
def check(**arguments: Any) -> object:
    """Validate a policy, and find rules that cannot act, that conflict or that cost score.

    \b
    Example:
      casmi-spec policy check v3
    """
    return casmi_spec.check_policy(**arguments)


@command.command("diff")
@click.argument("first", type=options.INPUT)
@click.argument("second", type=options.INPUT)
def diff(**arguments: Any) -> object:
    """List what two policies do differently.

    \b
    Example:
      casmi-spec policy diff v2 v3
    """
    return casmi_spec.diff_policies(**arguments)


@command.command("slots")
@click.option(
    "--hit-rates",
    type=options.NUMBERS,
    metavar="H1,H2,...",
    help="The chance that each slot is right; later slots get 0.",
)
@click.option("--submission", type=options.INPUT, help="Instead, measure them on this submission.")
@options.policy
@options.data
@options.folds
@options.seed
@options.metric
def slots(**arguments: Any) -> object:
    """Print the break-even and placement threshold of each slot.

    The base list is given by its hit rates, or is a submission, or a policy's out-of-fold lists.

    \b
    Example:
      casmi-spec policy slots --hit-rates 0.38,0.07,0.03,0.02
    """
    return casmi_spec.slot_thresholds(**options.data_arguments(arguments))


@command.command("tune")
@options.policy
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=V1,V2,...",
    help="A field, and the values to try. Repeat it for each field.",
)
@click.option("--grid", type=options.INPUT, help="The same as a YAML file of `path: [values]`.")
@options.data
@click.option("-o", "--output", type=options.OUTPUT, help="Where to write the best policy.")
@options.folds
@options.seed
def tune(settings: tuple[str, ...], grid: str | None, **arguments: Any) -> object:
    """Try values for a policy's fields, and score the search on molecules that played no part in it.

    \b
    Example:
      casmi-spec policy tune --policy v1 --set ranking.k=1,3,10,60 -o tuned.yaml
    """
    from casmi_spec.core.yaml import parse_yaml
    from casmi_spec.policy.grid import load_grid

    values = load_grid(grid) if grid else {}
    for path, equals, listed in (setting.partition("=") for setting in settings):
        if not equals:
            raise InputError(f"--set {path}: give the values too, like ranking.k=1,3,10")
        values[path] = parse_yaml(f"[{listed}]", f"--set {path}").data
    return casmi_spec.tune(grid=values, **options.data_arguments(arguments))


@command.command("register")
@click.option(
    "--policy",
    "policies",
    multiple=True,
    required=True,
    type=options.INPUT,
    help="A policy that will be compared. Repeat it for each.",
)
@options.required_truth
@options.output("the record, as JSON")
@click.option(
    "--criterion",
    type=click.Choice(["mrr", "blend", "worst-class", "hit@1"]),
    default="mrr",
    show_default=True,
    help="How the winners are picked.",
)
@click.option("--picks", type=click.IntRange(1), default=1, show_default=True, help="How many to pick.")
@click.option(
    "--rescue-fraction",
    type=float,
    default=0.0,
    show_default=True,
    help="The share of molecules that a policy may flag.",
)
@options.class_prior
@options.folds
@options.seed
def register(**arguments: Any) -> object:
    """Record which policies will be compared and how the winner is picked, before you see the scores.

    \b
    Example:
      casmi-spec policy register --policy v2 --policy v3 --truth truth.csv -o plan.json
    """
    return casmi_spec.register(**arguments)
