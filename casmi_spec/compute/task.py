"""A costly function from text to text, named so that it can be cached and sent to workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

import rdkit

from casmi_spec.core.errors import InputError


@dataclass(frozen=True)
class Task:
    label: str
    """What the progress bar calls it."""
    function: str
    """`module:name`. Imported only when something must be computed, so that a warm run starts quickly."""
    seconds: float
    """The typical cost of one item: decides whether workers pay off, and how much each is sent at once."""
    arguments: tuple[str | float, ...] = ()
    revision: int = 1
    """Raise it whenever the function's output changes, to leave cached values behind."""
    effort: Callable[[str], float] | None = None
    """A guess at an item's relative cost, where costs differ a lot."""

    @property
    def name(self) -> str:
        return "/".join(map(str, (self.function.partition(":")[2], self.revision, *self.arguments)))


def run_chunk(task: Task, texts: Sequence[str], rdkit_version: str) -> list[str]:
    if rdkit.__version__ != rdkit_version:
        raise InputError(
            f"a worker has RDKit {rdkit.__version__}, not {rdkit_version}; install the same release on all"
        )
    module, _, name = task.function.partition(":")
    function = getattr(import_module(module), name)
    return [function(text, *task.arguments) for text in texts]
