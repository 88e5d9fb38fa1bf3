import click

import casmi_spec
from casmi_spec.cli.runner import Group


@click.group("cache", cls=Group)
def command() -> None:
    """Inspect or clear the cache of keys, other facts about structures, and library indexes.

    CASMI_SPEC_CACHE names its folder, CASMI_SPEC_CACHE_MB bounds it, and CASMI_SPEC_NO_CACHE=1 switches it off.

    \b
    Example:
      casmi-spec cache info
    """


@command.command("info")
def info() -> object:
    """Show where the cache is and what it holds.

    \b
    Example:
      casmi-spec cache info
    """
    return casmi_spec.cache_info()


@command.command("clear")
def clear() -> object:
    """Delete the cache.

    \b
    Example:
      casmi-spec cache clear
    """
    return casmi_spec.clear_cache()
