"""A task's values for many texts: remembered, from the cache, or computed on all cores and then cached."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from casmi_spec.compute import cache
from casmi_spec.compute.task import TIMED_OUT, Task
from casmi_spec.core.progress import progress

if TYPE_CHECKING:
    from casmi_spec.compute.workers import Workers

_SAVE_EVERY_SECONDS = 1.0
_memory: ContextVar[dict[str, dict[str, str]] | None] = ContextVar("casmi_spec_values", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Within this block or decorated function, nothing is computed or read twice, with or without the cache.

    Every value stays in memory until the end, so keep it away from work that streams a large file.
    """
    outer = _memory.get()
    token = _memory.set({} if outer is None else outer)
    try:
        yield
    finally:
        _memory.reset(token)


def compute(task: Task, texts: Iterable[str], workers: "Workers | None" = None) -> dict[str, str]:
    """The task's value for each distinct text. An interrupted run keeps what it had computed."""
    distinct = list(dict.fromkeys(texts))
    if (memory := _memory.get()) is None:
        return _cached_or_computed(task, distinct, workers)
    known = memory.setdefault(task.name, {})
    known |= _cached_or_computed(task, [text for text in distinct if text not in known], workers)
    return {text: known[text] for text in distinct}


def _cached_or_computed(task: Task, texts: list[str], workers: "Workers | None") -> dict[str, str]:
    known = cache.recall(task.name, texts)
    missing = [text for text in texts if text not in known]
    if not missing:
        return known
    from casmi_spec.compute.workers import run

    unsaved: dict[str, str] = {}
    saved_at = time.monotonic()
    batches = run(task, missing, workers)
    try:
        with progress(task.label, len(missing)) as advance:
            for batch in batches:
                known |= batch
                unsaved |= {text: value for text, value in batch.items() if value != TIMED_OUT}
                advance(len(batch))
                if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                    cache.remember(task.name, unsaved)
                    unsaved, saved_at = {}, time.monotonic()
    finally:
        batches.close()
        cache.remember(task.name, unsaved)
    return known
