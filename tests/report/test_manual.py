import inspect
import re

import pytest

from scripts.manual import navigation, public_objects

FUNCTIONS = {name: value for name, value in public_objects().items() if not inspect.isclass(value)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_public_function_describes_every_parameter(name):
    text = inspect.getdoc(FUNCTIONS[name]) or ""
    section = re.search(r"^Args:\n((?: {4}.*\n?)+)", text, re.MULTILINE)
    described = re.findall(r"^ {4}\**(\w+): +\S", section[1] if section else "", re.MULTILINE)
    assert text and set(described) == set(inspect.signature(FUNCTIONS[name]).parameters)


def test_a_page_that_the_index_does_not_mention_is_still_in_the_navigation(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.md").touch()
    (tmp_path / "index.md").write_text("# M\n\n## One\n[b](b.md#x)\n\n## Two\n[b](b.md) [a](a.md)\n")
    assert navigation(tmp_path)[1:] == [{"One": ["b.md"]}, {"Two": ["a.md"]}, {"More": ["c.md"]}]
