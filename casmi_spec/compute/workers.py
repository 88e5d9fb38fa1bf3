"""Spreading a task over processes, on this machine or on a cluster."""

import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Protocol

from casmi_spec.compute.task import Task, release_of, run_chunk
from casmi_spec.core.errors import CasmiSpecError, WorkerDiedError, examples, log
from casmi_spec.core.settings import current_settings

_WORTH_WORKERS_SECONDS = 0.5
_CHUNK_SECONDS = 0.1
_CHUNKS_PER_WORKER = 64
_SORTED_ITEMS_PER_WORKER = 250
_IDLE_SECONDS = 20
_CHECK_EVERY_SECONDS = 0.5
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # A mapped library index counts as growth, for which loky would restart the worker again and again.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12",
    # The costliest task makes and frees small objects without end; keeping the blocks at hand saves about 7%.
    # Once one threshold is set, glibc no longer raises the other, and would ask the system anew for every array.
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{setting}"
        for setting in (
            "tcache_count=20000",
            "mxfast=160",
            f"trim_threshold={2**28}",
            f"mmap_threshold={2**24}",
        )
    ),
}

Chunk = Sequence[str]


class Workers(Protocol):
    death: type[BaseException]
    """What a future raises when its worker died."""

    @property
    def count(self) -> int: ...

    def executor(self) -> Executor: ...

    def require_alive(self) -> None:
        """Raise an error for the user if nothing is left that could finish the work."""

    def abandon(self) -> None:
        """Stop whatever is still running."""


class LocalWorkers:
    """loky's processes are spawned, never import `__main__`, and are kept for the next call."""

    death: type[BaseException] = BrokenExecutor

    def __init__(self) -> None:
        import loky

        self.count = current_settings().jobs or loky.cpu_count()
        self._executor: loky.ProcessPoolExecutor | None = None

    def executor(self) -> Executor:
        import loky

        # loky replaces a worker that idled out just as work arrived, so its warning is nothing to act on.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self._executor = loky.get_reusable_executor(
            self.count,
            timeout=_IDLE_SECONDS,
            initializer=_serve,
            initargs=(os.getpid(),),
            env={name: os.environ.get(name, value) for name, value in _ENVIRONMENT.items()},
        )
        executor: Executor = self._executor
        return executor

    def require_alive(self) -> None:
        """loky notices a dead process by itself, and fails its futures."""

    def abandon(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=True, kill_workers=True)


def _serve(parent: int) -> None:
    """Runs first in each worker. Ctrl-C is the parent's to handle, and a parent that is killed cannot stop us."""

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_CHECK_EVERY_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=leave_with_parent, daemon=True).start()


def run(
    task: Task, texts: Sequence[str], workers: Workers | None = None
) -> Generator[dict[str, str], None, None]:
    """The task's value for every text, in batches as they finish."""
    workers = workers or _local_workers(task, len(texts))
    if workers is None:
        release = release_of(task.library)
        for chunk in _chunks(task, texts, 1):
            yield dict(zip(chunk, run_chunk(task, chunk, release), strict=True))
        return
    try:
        yield from _spread(task, _chunks(task, texts, workers.count), workers)
    except BaseException as error:
        try:
            # A cluster that has gone shows itself through many kinds of error.
            if isinstance(error, Exception) and not isinstance(error, CasmiSpecError):
                workers.require_alive()
        finally:
            workers.abandon()
        raise


def _chunks(task: Task, texts: Sequence[str], n_workers: int) -> deque[Chunk]:
    """The last items go singly and heaviest first, so that none is left running alone.

    Sorting them all would make the bar's time left wildly long at the start.
    """
    bulk = max(0, len(texts) - _SORTED_ITEMS_PER_WORKER * n_workers) if task.effort else len(texts)
    size = max(1, min(int(_CHUNK_SECONDS / task.seconds), len(texts) // (n_workers * _CHUNKS_PER_WORKER)))
    last = sorted(texts[bulk:], key=task.effort, reverse=True) if task.effort else []
    return deque(
        [*(texts[at : min(at + size, bulk)] for at in range(0, bulk, size)), *([text] for text in last)]
    )


def _local_workers(task: Task, count: int) -> Workers | None:
    """None where this process alone is quicker, or is all that can be had."""
    # A daemon, such as a worker of the caller's own, may have no children.
    if count * task.seconds < _WORTH_WORKERS_SECONDS or multiprocessing.current_process().daemon:
        return None
    workers = LocalWorkers()
    if workers.count == 1:
        return None
    try:
        workers.executor()
    except OSError as error:
        log.warning(f"worker processes cannot be started ({error.strerror}), so only one core is used")
        return None
    return workers


def _submitted(executor: Executor, task: Task, chunk: Chunk) -> Future[list[str]]:
    return executor.submit(run_chunk, task, chunk, release_of(task.library))


def _finished(futures: Collection[Future[list[str]]], workers: Workers) -> set[Future[list[str]]]:
    while not (done := wait(futures, _CHECK_EVERY_SECONDS, FIRST_COMPLETED).done):
        workers.require_alive()
    return done


def _spread(task: Task, waiting: deque[Chunk], workers: Workers) -> Iterator[dict[str, str]]:
    running: dict[Future[list[str]], Chunk] = {}
    executor = workers.executor()
    while waiting or running:
        try:
            while waiting and len(running) < 3 * workers.count:
                future = _submitted(executor, task, waiting[0])
                running[future] = waiting.popleft()
            for future in _finished(running, workers):
                values = future.result()
                yield dict(zip(running.pop(future), values, strict=True))
        except workers.death:
            held = [text for chunk in running.values() for text in chunk]
            running.clear()
            yield from _one_at_a_time(task, held, workers)
            log.warning(f"a worker died holding one of {examples(held)}; all were computed again")
            executor = workers.executor()


def _one_at_a_time(task: Task, suspects: Chunk, workers: Workers) -> Iterator[dict[str, str]]:
    """Tells a text that kills its worker from a worker that something else killed."""
    for text in suspects:
        try:
            (future,) = _finished([_submitted(workers.executor(), task, [text])], workers)
            yield {text: future.result()[0]}
        except workers.death:
            raise WorkerDiedError(
                f"a worker died twice while computing {task.label} for {text[:2000]!r}; "
                "remove that structure from the input, or give the run more memory"
            ) from None
