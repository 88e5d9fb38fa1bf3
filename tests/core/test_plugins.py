from types import SimpleNamespace

import pytest

from casmi_spec import InputError
from casmi_spec.core.plugins import Registry


def offer(package, load, name="seven"):
    return SimpleNamespace(name=name, load=load, dist=SimpleNamespace(name=package, version="1.0"))


def numbers(monkeypatch, *offers):
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: offers)
    registry = Registry("number", "tests.numbers", int)
    registry.add("one", 1)
    return registry


def test_only_the_plugin_that_is_named_is_loaded_and_none_replaces_a_built_in(monkeypatch):
    registry = numbers(monkeypatch, offer("good", lambda: 7), offer("bad", lambda: 1 / 0, "one"))
    assert (registry.named("one"), registry.plugins_of("one")) == (1, {})
    assert (registry.named("seven"), registry.plugins_of("seven")) == (7, {"good": "1.0"})


@pytest.mark.parametrize(
    ("offers", "message"),
    [
        ([offer("a", lambda: 7, "sevens")], "there is no number 'seven'; did you mean 'sevens'"),
        ([offer("a", lambda: 7), offer("b", lambda: 7)], "'a', 'b' each provide"),
        ([offer("a", lambda: 1 / 0)], "the plug-in a 1.0 cannot be loaded"),
        ([offer("a", lambda: "7")], "must be built on int"),
    ],
)
def test_a_missing_or_faulty_plugin_is_a_clear_error(monkeypatch, offers, message):
    with pytest.raises(InputError, match=message):
        numbers(monkeypatch, *offers).named("seven")
