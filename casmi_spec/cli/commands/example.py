import click


@click.command("example")
@click.argument("folder", type=click.Path(file_okay=False))
def command(folder: str) -> None:
    """Copy the bundled, simulated example into a folder, to try the commands on.

    \b
    Example:
      casmi-spec example demo
    """
    from casmi_spec.data.example import copy_example

    click.echo("\n".join(map(str, copy_example(folder))))
