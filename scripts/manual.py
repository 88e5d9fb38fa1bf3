"""The MkDocs hook that gives the manual its navigation, its API reference and its list of commands."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import click

import casmi_spec
from casmi_spec.cli import cli
from casmi_spec.core.results import Record, Result

_RESULT_METHODS = ("table_names", "to_frame", "to_frames", "to_arrow")


def public_objects(module: ModuleType = casmi_spec) -> dict[str, object]:
    """Every public function and class, by the name under which a user imports it."""
    found, packages = {}, []
    for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
        value = getattr(module, name)
        if isinstance(value, ModuleType):
            packages.append(value)
        elif inspect.isfunction(inspect.unwrap(value)) or inspect.isclass(value):
            found[f"{module.__name__}.{name}"] = value
    if module is casmi_spec:
        from casmi_spec import testing

        packages.append(testing)
    for package in packages:
        if hasattr(package, "__all__"):
            found |= public_objects(package)
    return found


def _entry(name: str, value: object, members: tuple[str, ...] | None = None) -> str:
    options = f"      heading: {name.rpartition('.')[2]}\n"
    if members is not None:
        options += f"      members: {list(members)}\n"
    return f"::: {value.__module__}.{value.__qualname__}\n    options:\n{options}"


def _fields(result: type[Record]) -> str:
    rows = [
        f"| `{field.alias or name}` | `{_type_name(field.annotation)}` | {field.description or ''} |"
        for name, field in result.model_fields.items()
    ]
    return "\n".join(["| Field | Type | Meaning |", "|---|---|---|", *rows])


def _type_name(annotation: object) -> str:
    written = annotation.__name__ if type(annotation) is type else str(annotation)
    return re.sub(r"<class '|'>|\b(\w+\.)+", "", written)


def _api_reference() -> Iterator[str]:
    public = public_objects()
    results = {value for value in public.values() if inspect.isclass(value) and issubclass(value, Result)}
    returned = (getattr(value, "__annotations__", {}).get("return") for value in public.values())
    results |= {value for value in returned if inspect.isclass(value) and issubclass(value, Result)}
    module = None
    for name, value in public.items():
        if name.rpartition(".")[0] != module:
            module = name.rpartition(".")[0]
            yield f"## `{module}`"
        if value not in results:
            # Plug-ins build on their classes' members. Other classes are only made and passed on.
            yield _entry(name, value, None if module.endswith(".plugins") else ())
            if inspect.isclass(value) and issubclass(value, Record):
                yield _fields(value)
    yield "## Results"
    yield _entry("Result", Result, _RESULT_METHODS)
    for result in sorted(results, key=lambda each: each.__name__):
        yield from (f"### {result.__name__}", inspect.cleandoc(result.__doc__ or ""), _fields(result))


def _commands(command: click.Command = cli, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, command.name if parent else "casmi-spec", terminal_width=88)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), context)


def navigation(docs: Path) -> list[object]:
    """Each page goes under the first heading of index.md that links to it, and any other page goes last."""
    unplaced = {path.name for path in docs.glob("*.md")} - {"index.md"}
    entries: list[object] = [{"Start here": "index.md"}]
    _, *sections = re.split(r"^## ", (docs / "index.md").read_text(encoding="utf-8"), flags=re.MULTILINE)
    for section in sections:
        pages = [name for name in dict.fromkeys(re.findall(r"\]\(([\w-]+\.md)", section)) if name in unplaced]
        unplaced -= set(pages)
        if pages:
            entries.append({section.partition("\n")[0]: pages})
    return [*entries, {"More": sorted(unplaced)}] if unplaced else entries


def on_config(config):
    config["nav"] = navigation(Path(config["docs_dir"]))


def on_page_markdown(markdown, page, **_):
    generate = {"api.md": _api_reference, "commands.md": _commands}.get(page.file.src_uri)
    return "\n\n".join([markdown, *generate()]) if generate else markdown
