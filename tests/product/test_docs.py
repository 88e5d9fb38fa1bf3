"""Every command and snippet in the help, the README and the manual runs."""

import re
import shlex
from pathlib import Path

import click
import pytest

import casmi_spec
from casmi_spec.cli import cli as command_line
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def all_commands(group=command_line, path=()):
    yield path, group
    if isinstance(group, click.Group):
        context = click.Context(group)
        for name in group.list_commands(context):
            yield from all_commands(group.get_command(context, name), (*path, name))


COMMANDS = {" ".join(path): command for path, command in all_commands()}


def run_lines(cli, script):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if not words:
            continue
        assert words[0] == "casmi-spec", f"only our own commands can be run from a sh block: {line}"
        arguments, target = (words[1:-2], words[-1]) if words[-2:-1] == [">"] else (words[1:], None)
        ran = cli(*arguments)
        assert ran.status == (1 if "exits with 1" in line else 0), f"{line}\n{ran.stdout}{ran.stderr}"
        if target:
            Path(target).write_text(ran.stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_runs(name, cli, workdir, empty_cache_if_cleared):
    example = COMMANDS[name].help.partition("Example:")[2]
    assert f"casmi-spec {name}".strip() in example
    run_lines(cli, example)


@pytest.fixture
def empty_cache_if_cleared(request, name):
    if name.startswith("cache"):
        request.getfixturevalue("empty_cache")


def test_every_option_has_help_and_one_type_everywhere():
    types = {}
    for command in COMMANDS.values():
        for option in (param for param in command.params if isinstance(param, click.Option)):
            assert option.help, f"{command.name} {option.opts}"
            types.setdefault(option.opts[-1], set()).add((option.type.name, option.is_flag))
    # `pool sweep` takes several windows where other commands take one.
    assert {name: kinds for name, kinds in types.items() if len(kinds) > 1}.keys() == {"--ppm"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_page_runs_and_its_links_lead_somewhere(page, cli, workdir):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "snippet"}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "sh":
            run_lines(cli, block)
        elif language == "python":
            exec(block, names)
        elif named := re.match(r"# (\S+\.\w+)\n", block):
            Path(named[1]).write_text(block[named.end() :])
            if "ranking:" in block:
                casmi_spec.load_policy(named[1])
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / link).exists(), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
