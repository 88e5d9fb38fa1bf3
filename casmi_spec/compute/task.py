"""A costly function from text to text, named so that it can be cached and sent to workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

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
    time_limit: float | None = None
    """Seconds, passed as a last argument. The function returns `TIMED_OUT` when they run out."""
    takes_lists: bool = False
    """Whether the function takes many texts at once, and returns a list."""

    @property
    def library(self) -> str:
        """The library that decides the values, which the function's package names in `TASKS_DEPEND_ON`."""
        package = import_module(self.function.partition(":")[0].rpartition(".")[0])
        return str(getattr(package, "TASKS_DEPEND_ON", "casmi_spec"))

    @property
    def name(self) -> str:
        """Everything that the values depend on, besides the text."""
        parts = self.function.partition(":")[2], self.revision, *self.arguments
        return f"{'/'.join(map(str, parts))}@{release_of(self.library)}"


TIMED_OUT = "timed out"
"""A fact about this machine just now, and so never cached."""


def release_of(library: str) -> str:
    return str(import_module(library.lower()).__version__)


def run_chunk(task: Task, texts: Sequence[str], release: str) -> list[str]:
    if (own := release_of(task.library)) != release:
        raise InputError(f"a worker has {task.library} {own}, not {release}; install the same release on all")
    module, _, name = task.function.partition(":")
    function = getattr(import_module(module), name)
    arguments = task.arguments if task.time_limit is None else (*task.arguments, task.time_limit)
    if task.takes_lists:
        return list(function(texts, *arguments))
    return [function(text, *arguments) for text in texts]
