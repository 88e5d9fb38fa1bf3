"""YAML as plain data with line numbers, within limits of size and nesting."""

import io
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from casmi_spec.core import limits
from casmi_spec.core.errors import InputError, clipped

DataPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    text: str = ""
    """Empty for data that never was a file."""

    def locate(self, path: DataPath) -> tuple[str, str]:
        """`file:line` and the dotted path, passing over steps that the document does not have."""
        node = _yaml().compose(self.text) if self.text else None
        data, line, steps = self.data, 1, []
        for step in path:
            if isinstance(data, dict) and step in data:
                if isinstance(node, MappingNode):
                    key, node = next(
                        (pair for pair in node.value if pair[0].value == str(step)), (node, node)
                    )
                    line = key.start_mark.line + 1
            elif isinstance(data, list) and isinstance(step, int) and step < len(data):
                if isinstance(node, SequenceNode):
                    node = node.value[step]
                    line = node.start_mark.line + 1
            else:
                continue
            data = data[step]
            steps.append(clipped(str(step)))
        return f"{self.name}:{line}" if self.text else self.name, ".".join(steps)


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def parse_yaml(text: str, name: str) -> Document:
    try:
        _check_limits(text, name)
        return Document(name, _yaml().load(text), text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = clipped(str(getattr(error, "problem", None) or error).split(" with value")[0], 200)
        remedy = (
            "keep one" if isinstance(error, DuplicateKeyError) else "check indentation, brackets and quotes"
        )
        raise InputError(f"{name}:{mark.line + 1 if mark else 1}: {problem}; {remedy}") from None
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AssertionError, OverflowError) as error:
        raise InputError(
            f"{name}: a value cannot be read ({clipped(str(error), 200)}); put it in quotes"
        ) from None


def _check_limits(text: str, name: str) -> None:
    depth = 0
    for count, event in enumerate(_yaml().parse(text)):
        depth += isinstance(event, events.CollectionStartEvent) - isinstance(event, events.CollectionEndEvent)
        if isinstance(event, events.AliasEvent):
            problem = (
                "aliases (*name) are not allowed; write the value out, and quote a pattern that starts with *"
            )
        elif depth > limits.YAML_NESTING:
            problem = f"is nested deeper than the limit of {limits.YAML_NESTING} levels; flatten it"
        elif count > limits.YAML_NODES:
            problem = f"has more than the limit of {limits.YAML_NODES:,} values; shorten it"
        else:
            continue
        raise InputError(f"{name}:{event.start_mark.line + 1}: {problem}")


def yaml_text(data: Any) -> str:
    writer, buffer = _yaml(), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.default_flow_style = None
    writer.width = 110
    writer.dump(data, buffer)
    return buffer.getvalue()
