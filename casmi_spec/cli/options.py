"""The options that commands share, so that a name means one thing everywhere."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from casmi_spec.core import defaults
from casmi_spec.core.profiles import DEFAULT_METRIC, PROFILES

F = TypeVar("F", bound=Callable[..., Any])


def _numbers(text: str) -> list[float]:
    try:
        return [float(piece) for piece in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of numbers; write it like 0.5,0.25") from None


class Several(click.Option):
    """Takes every value up to the next option, as in `--candidates a.csv b.csv`, and may be repeated."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "multiple": True})


# Commands check every OUTPUT against every INPUT (a file, folder or glob) before any work starts.
INPUT, OUTPUT = click.Path(readable=False), click.Path(readable=False)
NUMBERS = _numbers


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def files(name: str, what: str, required: bool = False) -> Callable[[F], F]:
    return click.option(name, cls=Several, type=INPUT, required=required, metavar="FILE...", help=what)


def output(what: str) -> Callable[[F], F]:
    return click.option("-o", "--output", type=OUTPUT, required=True, help=f"Where to write {what}.")


policy = click.option(
    "--policy",
    type=INPUT,
    help=f"A policy file, or the name of a shipped policy.  [default: {defaults.POLICY}]",
)
model = click.option("--model", type=INPUT, help="Instead of a policy, a model that `fit` wrote.")
candidates = files("--candidates", "The engines' scored candidates, as files or globs.")
_TRUTH = "A table of the answers, with molecule_id and smiles."
truth = click.option("--truth", type=INPUT, help=_TRUTH)
required_truth = click.option("--truth", type=INPUT, required=True, help=_TRUTH)
molecules = click.option(
    "--molecules",
    type=INPUT,
    help="A table of the molecules, with their precursor_mz, adduct and any other columns.",
)
priors = click.option(
    "--priors",
    type=INPUT,
    help="A table of structures and numbers, such as counts of references, to use as priors.",
)
masks = click.option(
    "--masks",
    nargs=3,
    type=INPUT,
    metavar="C1 C2 C3",
    help="In place of --candidates, the runs under the masks of novelty classes 1, 2 and 3.",
)
class_prior = click.option(
    "--class-prior",
    type=NUMBERS,
    metavar="P1,P2,P3",
    help="The shares of novelty classes 1, 2 and 3.  "
    f"[default: the policy's own, or else {','.join(map(str, defaults.CLASS_PRIOR))}]",
)
seed = click.option(
    "--seed",
    type=click.IntRange(0),
    default=defaults.SEED,
    show_default=True,
    help="The seed of all random draws. The same seed gives the same result.",
)
folds = click.option(
    "--folds",
    type=click.IntRange(2),
    default=defaults.FOLDS,
    show_default=True,
    help="Into how many parts, called folds, the molecules with known answers are divided.",
)
metric = click.option(
    "--metric",
    default=DEFAULT_METRIC,
    show_default=True,
    help=f"The metric profile: {', '.join(PROFILES)}, a plug-in's, or a YAML file.",
)
ppm = click.option(
    "--ppm",
    type=click.FloatRange(0),
    default=defaults.MASS_PPM,
    show_default=True,
    help="How far an m/z may be from the precursor's, in ppm.",
)
floor_mda = click.option(
    "--floor-mda",
    type=click.FloatRange(0),
    default=defaults.MASS_FLOOR_MDA,
    show_default=True,
    help="The mass error that is allowed however light the precursor is, in mDa.",
)
ranks = click.option("--ranks", is_flag=True, help="Also give each molecule's rank.")
other_channels = click.option(
    "--allow-other-channels",
    is_flag=True,
    help="Go on with the channels that the model and the data have in common.",
)
list_outputs = together(
    click.option("--posteriors", type=OUTPUT, help="Write each slot's probability, and the expected MRR."),
    click.option("--flagged", type=OUTPUT, help="Write the ids that the policy's `flag` gates marked."),
)
data = together(candidates, truth, molecules, priors, masks, class_prior)


def data_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """The options of `data` as the API takes them, and the rest as they are."""
    arguments = {**options, "candidates": list(options["candidates"]) or None}
    if runs := arguments.pop("masks", None):
        if arguments["candidates"]:
            raise click.UsageError("give --candidates or --masks, not both")
        from casmi_spec.data.masks import Masks

        arguments["candidates"] = Masks(runs[0], runs[1], runs[2])
    if table := arguments.pop("priors"):
        from casmi_spec.data.dataset import load_dataset
        from casmi_spec.policy.model import model_or_policy

        profile = model_or_policy(arguments.get("model"), arguments.get("policy"))[1].profile
        tables = [arguments.pop(name, None) for name in ("candidates", "truth", "molecules")]
        named = arguments.get("metric") if not arguments.get("policy") else None
        arguments["candidates"] = load_dataset(*tables, priors=table, metric=named or profile)
    return arguments
