import json

import click


@click.command("schema")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """Print the JSON Schema of a file or result; with no NAME, list them.

    \b
    Example:
      casmi-spec schema policy > policy.schema.json
    """
    from casmi_spec.report.schemas import json_schema, schema_names

    click.echo(json.dumps(json_schema(name), indent=1) if name else "\n".join(schema_names()))
