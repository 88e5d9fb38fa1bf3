"""Running a task on all cores when its values depend on files, and so must stay out of the cache."""

from collections.abc import Sequence
from contextlib import closing

from casmi_spec.compute.task import Task
from casmi_spec.compute.workers import run
from casmi_spec.core.progress import progress


def spread(task: Task, names: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    with progress(task.label, len(names)) as advance, closing(run(task, names)) as batches:
        for batch in batches:
            values |= batch
            advance(len(batch))
    return values
